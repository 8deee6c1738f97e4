/* Finds an NVRTC that fits. A machine often has several, and the newest may be too new for its driver or its GPU. */
#include "backends/cuda/compiler.h"

#include "backends/cuda/toolkit.h"
#include "base/process.h"
#include "base/settings.h"
#include "code/cache_libraries.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

enum { OLDEST_MAJOR = 12, MAX_ARCHITECTURES = 64, MAX_NAMES = 16, NAME_CAPACITY = 32 };

struct search {
  int architecture, driver_version;
  struct compiler best; /* its `target` is 0 until there is one */
  char rejected[PATH_MAX];
  struct bytes *key; /* if set, files are added to it instead of being tried */
};

static const char *const own_files[] = {"libnvrtc.so", "libnvrtc-builtins.so", NULL};

static struct {
  struct lock lock; /* guards the rest, and each device's `compiler`. Only the loader and NVRTC are called under it. */
  bool has_loaded;
  struct bytes description; /* from just before that, as the files that we load would show in a later one */
} searches = {.lock = LOCK_OF_RANK(RANK_BACKEND)};

static int major_of(int version) { return version / 1000; }
static int minor_of(int version) { return version % 1000 / 10; }

interop_status compiler_check(const struct compiler *compiler, const char *call, nvrtcResult code) {
  if (code == NVRTC_SUCCESS) return INTEROP_OK;
  const interop_status status = code == NVRTC_ERROR_OUT_OF_MEMORY ? INTEROP_ERROR_OUT_OF_MEMORY : INTEROP_ERROR_BUILD;
  return FAIL_NATIVE(status, INTEROP_BACKEND_CUDA, code, "%s failed with %s", call, compiler->GetErrorString(code));
}

/* Leaves `target` at 0 if the library is of no use. */
static interop_status examine(const struct search *search, struct compiler *compiler) {
#define FIND(name)                                                                                                     \
  if (!library_find(compiler->library, "nvrtc" #name, &compiler->name)) return INTEROP_OK;
  NVRTC_SYMBOLS(FIND)
  int major, minor, count, known[MAX_ARCHITECTURES];
  TRY(NVRTC(compiler, Version, &major, &minor));
  compiler->version = major * 1000 + minor * 10;
  TRY(NVRTC(compiler, GetNumSupportedArchs, &count));
  if (major > major_of(search->driver_version) || count > MAX_ARCHITECTURES) return INTEROP_OK;
  TRY(NVRTC(compiler, GetSupportedArchs, known));
  /* A driver takes machine code of any minor version, but no PTX that is newer than itself. */
  const bool may_give_ptx = compiler->version <= search->driver_version;
  for (int i = 0; i < count; i++)
    if ((known[i] == search->architecture || (may_give_ptx && known[i] < search->architecture)) &&
        known[i] > compiler->target)
      compiler->target = known[i];
  return INTEROP_OK;
}

static bool is_over(const struct search *search) { return search->best.target == search->architecture; }

/* One that is passed over stays loaded, because NVRTC leaks each time that it is closed. */
static interop_status try_file(struct search *search, const char *file) {
  struct compiler found = {.library = is_over(search) ? NULL : dlopen(file, RTLD_NOW | RTLD_LOCAL)};
  if (!found.library) return INTEROP_OK;
  const interop_status status = examine(search, &found);
  if (!found.target && !*search->rejected)
    (void)snprintf(search->rejected, sizeof search->rejected, " (%s is version %d.%d)", file, major_of(found.version),
                   minor_of(found.version));
  if (found.target > search->best.target) search->best = found;
  return status;
}

/* `folder` ends in a slash, or is empty for the loader's own path. */
static interop_status try_folder(struct search *search, const char *folder) {
  char file[PATH_MAX];
  const size_t described = search->key ? search->key->size : 0;
  for (int major = major_of(search->driver_version); major >= OLDEST_MAJOR; major--) {
    (void)snprintf(file, sizeof file, "%slibnvrtc.so.%d", folder, major);
    if (search->key)
      cache_add_file(search->key, file);
    else
      TRY(try_file(search, file));
  }
  if (search->key && search->key->size > described) cache_add_folder(search->key, folder, own_files);
  return INTEROP_OK;
}

/* Toolkits and conda use the first two folders, and pip the others. `rest` is a pattern, and `prefix` a plain path. */
static interop_status try_prefix(struct search *search, const char *prefix, const char *rest) {
  if (!prefix || !*prefix || is_over(search)) return INTEROP_OK;
  char pattern[2 * PATH_MAX], *end = pattern;
  for (; *prefix && end < pattern + PATH_MAX; *end++ = *prefix++)
    if (strchr("*?[{}\\", *prefix)) *end++ = '\\';
  (void)stpcpy(stpcpy(end, rest), "/{lib64,lib,lib/python3*/*-packages/nvidia/{cu[0-9]*,cuda_nvrtc}/lib}");
  glob_t folders;
  interop_status status =
      glob(pattern, GLOB_BRACE | GLOB_MARK, NULL, &folders) == GLOB_NOSPACE ? FAIL_NO_MEMORY() : INTEROP_OK;
  for (size_t i = 0; status == INTEROP_OK && i < folders.gl_pathc; i++)
    status = try_folder(search, folders.gl_pathv[i]);
  globfree(&folders);
  return status;
}

/* A Python environment needn't be activated: running its bin/python is enough. */
static interop_status try_own_prefix(struct search *search) {
  static const char bin[] = "/bin";
  const char *program = cuda_pointer(getauxval(AT_EXECFN)), *slash = program ? strrchr(program, '/') : NULL;
  if (!slash || getauxval(AT_SECURE)) return INTEROP_OK;
  char given[PATH_MAX], whole[PATH_MAX];
  (void)snprintf(given, sizeof given, "%.*s", (int)(slash - program), program);
  /* "./python" doesn't name its folder. */
  char *folder = *given != '/' && realpath(given, whole) ? whole : given, *name = strrchr(folder, '/');
  if (!name || strcmp(name, bin) != 0) return INTEROP_OK;
  *name = '\0';
  return try_prefix(search, folder, "");
}

static interop_status try_prefixes(struct search *search) {
  static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"};
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
    TRY(try_prefix(search, secure_getenv(variables[i]), ""));
  TRY(try_own_prefix(search));
  TRY(try_prefix(search, secure_getenv("HOME"), "/.local"));
  return try_prefix(search, "/", "{usr/local/cuda*,opt/cuda,usr/local}");
}

static interop_status try_everywhere(struct search *search) {
  TRY(try_folder(search, ""));
  TRY(try_prefixes(search));
  return try_file(search, own_files[0]);
}

/* Follows try_everywhere. */
static void describe_search(int driver_version, struct bytes *key) {
  char versioned[MAX_NAMES][NAME_CAPACITY];
  const char *names[MAX_NAMES + 1] = {own_files[0]};
  for (int i = 1; i < MAX_NAMES && OLDEST_MAJOR + i - 1 <= major_of(driver_version); i++) {
    (void)snprintf(versioned[i], sizeof versioned[i], "libnvrtc.so.%d", OLDEST_MAJOR + i - 1);
    names[i] = versioned[i];
  }
  cache_add_loaded(key, own_files, false);
  cache_add_loadable(key, own_files, own_files, names);
  struct search search = {.architecture = INT_MAX, .driver_version = driver_version, .key = key};
  key->is_spoiled |= QUIETLY(try_prefixes(&search)) != INTEROP_OK;
}

void compiler_describe_search(int driver_version, struct bytes *key) {
  lock_take(&searches.lock);
  if (searches.has_loaded) {
    bytes_add(key, searches.description.data, searches.description.size);
    key->is_spoiled |= searches.description.is_spoiled;
  } else {
    describe_search(driver_version, key);
  }
  lock_drop(&searches.lock);
}

/* NVRTC opens this library by its bare name, which the loader finds only on its own path, or once it is loaded. */
static void load_builtins(const struct compiler *compiler, const char *nvrtc_file) {
  char file[PATH_MAX];
  const char *slash = strrchr(nvrtc_file, '/');
  if (!slash) return;
  (void)snprintf(file, sizeof file, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - nvrtc_file), nvrtc_file,
                 major_of(compiler->version), minor_of(compiler->version));
  (void)dlopen(file, RTLD_NOW | RTLD_LOCAL); /* if it is elsewhere NVRTC finds it, or says so in the log */
}

static interop_status search_for(struct cuda_device *device, int driver_version) {
  struct search search = {.architecture = device->architecture, .driver_version = driver_version};
  if (!searches.has_loaded && feature_is_enabled(FEATURE_CACHE)) {
    bytes_free(&searches.description);
    describe_search(driver_version, &searches.description);
  }
  TRY(try_everywhere(&search));
  if (!search.best.target)
    return FAIL_NATIVE(INTEROP_ERROR_UNAVAILABLE, INTEROP_BACKEND_CUDA, 0,
                       "no NVRTC was found that fits sm_%d and a driver of CUDA %d.%d%s; to compile source, install "
                       "one (cuda-nvrtc, or nvidia-cuda-nvrtc from pip) or set CUDA_HOME, or else give PTX or a cubin",
                       device->architecture, major_of(driver_version), minor_of(driver_version), search.rejected);
  Dl_info library;
  const char *file = dladdr(dlsym(search.best.library, "nvrtcVersion"), &library) ? library.dli_fname : "";
  if (!(search.best.header_folders = toolkit_header_folders(file))) return FAIL_NO_MEMORY();
  if (!(device->compiler = malloc(sizeof *device->compiler))) return free(search.best.header_folders), FAIL_NO_MEMORY();
  *device->compiler = search.best;
  load_builtins(device->compiler, file);
  searches.has_loaded = true;
  return INTEROP_OK;
}

interop_status compiler_find(struct cuda_device *device, int driver_version, const struct compiler **compiler) {
  lock_take(&searches.lock);
  const interop_status status = device->compiler ? INTEROP_OK : search_for(device, driver_version);
  *compiler = device->compiler;
  lock_drop(&searches.lock);
  return status;
}
