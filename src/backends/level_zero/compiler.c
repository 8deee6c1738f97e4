#include "backends/level_zero/compiler.h"

#include "backends/level_zero/driver.h"
#include "base/process.h"
#include "code/cache.h"
#include "code/cache_libraries.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OCLOC_UNKNOWN_DEVICE = -33, OCLOC_OUT_OF_MEMORY = -6 };

struct outputs {
  uint32_t count;
  uint8_t **contents;
  uint64_t *sizes;
  char **names;
};

/* Declared here, because ocloc_api.h is C++ and isn't needed to build. */
static struct {
  struct lock lock; /* guards the rest, and the signal handlers that a compilation swaps */
  int (*invoke)(unsigned count, const char **arguments, uint32_t source_count, const uint8_t **sources,
                const uint64_t *source_sizes, const char **source_names, uint32_t header_count, const uint8_t **headers,
                const uint64_t *header_sizes, const char **header_names, uint32_t *output_count, uint8_t ***outputs,
                uint64_t **output_sizes, char ***output_names);
  int (*free_outputs)(uint32_t *count, uint8_t ***outputs, uint64_t **sizes, char ***names);
} ocloc = {.lock = LOCK_OF_RANK(RANK_BACKEND)};

static interop_status load(void) {
  static const char *const names[] = {"libocloc.so", NULL};
  static const char package[] =
      "intel-ocloc (intel-opencl-icd on Debian 12) to build source for Level Zero, or give SPIR-V";
  if (ocloc.invoke) return INTEROP_OK;
  void *library = NULL;
  TRY(library_open(INTEROP_BACKEND_LEVEL_ZERO, names, package, &library));
  if (!library_find(library, "oclocFreeOutput", (void *)&ocloc.free_outputs) ||
      !library_find(library, "oclocInvoke", (void *)&ocloc.invoke))
    return FAIL_ZE(INTEROP_ERROR_UNAVAILABLE, 0, "%s lacks oclocInvoke; install %s", names[0], package);
  return INTEROP_OK;
}

static int invoke(const struct source *source, uint32_t intel_id, struct outputs *outputs) {
  char device[16];
  snprintf(device, sizeof device, "0x%04x", intel_id);
  const char *name = "source.cl";
  const char *arguments[] = {"ocloc",    "compile",       "-q",      "-spv_only", "-file", name,
                             "-options", source->options, "-device", device};
  const unsigned count = sizeof arguments / sizeof *arguments - (intel_id ? 0 : 2);
  const uint8_t *text = source->code;
  const uint64_t size = source->size + 1;

  /* ocloc catches both signals while it compiles, and version 22.43 leaves a wrong handler behind. */
  struct sigaction on_illegal, on_fault;
  sigaction(SIGILL, NULL, &on_illegal);
  sigaction(SIGSEGV, NULL, &on_fault);
  *outputs = (struct outputs){0};
  const int code = ocloc.invoke(count, arguments, 1, &text, &size, &name, 0, NULL, NULL, NULL, &outputs->count,
                                &outputs->contents, &outputs->sizes, &outputs->names);
  sigaction(SIGILL, &on_illegal, NULL);
  sigaction(SIGSEGV, &on_fault, NULL);
  return code;
}

static void free_outputs(struct outputs *outputs) {
  ocloc.free_outputs(&outputs->count, &outputs->contents, &outputs->sizes, &outputs->names);
}

static const char *find_output(const struct outputs *outputs, const char *extension, size_t *size) {
  for (size_t i = 0; i < outputs->count; i++) {
    const char *dot = strrchr(outputs->names[i], '.');
    if (!dot || strcmp(dot, extension) != 0) continue;
    *size = outputs->sizes[i];
    return (const char *)outputs->contents[i];
  }
  return NULL;
}

interop_status level_zero_log_append(char **log, const char *text, size_t size) {
  size = strnlen(text, size);
  if (size == 0) return INTEROP_OK;
  const size_t kept = *log ? strlen(*log) : 0;
  char *longer = realloc(*log, kept + size + 1);
  if (!longer) return FAIL_NO_MEMORY();
  memcpy(longer + kept, text, size);
  longer[kept + size] = '\0';
  *log = longer;
  return INTEROP_OK;
}

static interop_status take_outputs(const struct outputs *outputs, int code, char **log, struct spirv **spirv) {
  /* The log is for warnings, and this line is in every one. */
  static const char chatter[] = "Auto-detected target";
  size_t size = 0;
  const char *text = find_output(outputs, ".log", &size);
  if (text) {
    const bool chatters = size >= sizeof chatter && memcmp(text, chatter, sizeof chatter - 1) == 0;
    const char *line_end = chatters ? memchr(text, '\n', size) : NULL;
    const char *start = line_end ? line_end + 1 : text;
    TRY(level_zero_log_append(log, start, size - (size_t)(start - text)));
  }

  const char *words = find_output(outputs, ".spv", &size);
  if (code == OCLOC_OUT_OF_MEMORY) return FAIL_ZE(INTEROP_ERROR_OUT_OF_MEMORY, code, "ocloc ran out of memory");
  if (code != 0 || !words)
    return FAIL_ZE(INTEROP_ERROR_BUILD, code, "the source doesn't compile:\n%s", *log ? *log : "");
  return spirv_read(words, size, spirv);
}

static interop_status compile(const struct source *source, uint32_t intel_id, char **log, struct spirv **spirv) {
  struct outputs outputs;
  int code = invoke(source, intel_id, &outputs);
  if (code == OCLOC_UNKNOWN_DEVICE) {
    /* The GPU is newer than the compiler. SPIR-V is portable, so only optional features such as double are lost. */
    free_outputs(&outputs);
    code = invoke(source, 0, &outputs);
  }
  const interop_status status = take_outputs(&outputs, code, log, spirv);
  free_outputs(&outputs);
  return status;
}

static bool takes_options_from_elsewhere(void) {
  static const char *const files[] = {"source_options.txt", "source_internal_options.txt", "source_ocloc_options.txt"};
  for (size_t i = 0; i < sizeof files / sizeof *files; i++)
    if (access(files[i], F_OK) == 0) return true;
  for (char *const *variable = environ; variable && *variable; variable++)
    if (strncmp(*variable, "IGC_", strlen("IGC_")) == 0) return true;
  return false;
}

static void open_cache(struct cache *cache, const struct source *source, uint32_t intel_id) {
  static const char *const harmless[] = {"-cl-*", "-ze-opt-*", "-w",      "-Werror*", "-Wno-*",
                                         "-Wall", "-g",        "-O[0-3]", NULL};
  /* ocloc opens the rest each time that it compiles. */
  static const char *const libraries[] = {"libocloc", "libigdfcl",    "libigc", "libopencl-clang",
                                          "libLLVM",  "libclang-cpp", NULL};
  cache_open(cache, source, harmless);
  if (cache_is_on(cache) && takes_options_from_elsewhere()) cache_turn_off(cache);
  if (!cache_is_on(cache)) return;
  const void *address;
  memcpy((void *)&address, (const void *)&ocloc.invoke, sizeof address);
  bytes_add_number(&cache->key, intel_id);
  cache_add_loadable(&cache->key, address, libraries, NULL);
  cache_add_loaded(&cache->key, libraries, true);
}

static interop_status find_or_compile(struct cache *cache, const struct source *source, uint32_t intel_id, char **log,
                                      struct spirv **spirv) {
  static const char *const system_folders[] = {"/usr/local/include", "/usr/include", NULL};
  struct cached_build build;
  if (cache_find(cache, &build)) {
    TRY(level_zero_log_append(log, build.log, strlen(build.log)));
    return spirv_read(build.code, build.size, spirv);
  }
  const size_t earlier_log = *log ? strlen(*log) : 0;
  cache_watch(cache, source, &(struct system_headers){.folders = system_folders});
  TRY(compile(source, intel_id, log, spirv));
  cache_store(cache, (struct cached_build){(*spirv)->words, (*spirv)->word_count * sizeof *(*spirv)->words,
                                           *log ? *log + earlier_log : ""});
  return INTEROP_OK;
}

interop_status level_zero_compile(const struct source *source, uint32_t intel_id, char **log, struct spirv **spirv) {
  lock_take(&ocloc.lock);
  TRY_ELSE(load(), lock_drop(&ocloc.lock));
  struct cache cache;
  open_cache(&cache, source, intel_id);
  const interop_status status = find_or_compile(&cache, source, intel_id, log, spirv);
  cache_close(&cache);
  lock_drop(&ocloc.lock);
  return status;
}
