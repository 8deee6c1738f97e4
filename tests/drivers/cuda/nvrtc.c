/* A test double of NVRTC. compile-kernels builds the source for the host, into a cache beside this library, and the
 * PTX and cubin only name the result. It is built as 13.0 and, in a folder below, as 12.8. */
#include "cubin.h"
#include "kernel_abi.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <nvrtc.h>
#include <pthread.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FILE_LIMIT = 8, OPTION_LIMIT = 256, LOG_CAPACITY = 1 << 16, FOLDER_CAPACITY = PATH_MAX / 2 };

struct _nvrtcProgram {
  struct {
    char *name, *text;
  } files[FILE_LIMIT];
  int file_count;
  bool built;
  int architecture;
  char *cubin; /* NULL for a virtual architecture */
  size_t cubin_size;
  char ptx[2 * PATH_MAX], log[LOG_CAPACITY];
};

#if NVRTC_MAJOR == 13
static const int architectures[] = {75, 80, 86, 89, 90};
enum { MINOR = 0, CUBIN_ABI = 8, HAS_CACHE = true };
#define PTX_VERSION "9.0"
#define PATH_TO_HOME ""
#else
static const int architectures[] = {50, 60, 70, 75, 80, 86, 89, 90};
enum { MINOR = 8, CUBIN_ABI = 7, HAS_CACHE = false };
#define PTX_VERSION "8.7"
#define PATH_TO_HOME "/.."
#define BUILTINS "libnvrtc-builtins.so.12.8"
#endif

static uint64_t hash_text(uint64_t hash, const char *text) {
  do hash = (hash ^ (unsigned char)*text) * 0x100000001B3U;
  while (*text++);
  return hash;
}

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

/* Those that change nothing on the host. */
static bool is_ignored(const char *option) {
  static const char *const known[] = {
      "fmad",          "std",          "default-device", "lineinfo",          "device-as-default",
      "diag-suppress", "maxrregcount", "restrict",       "generate-line-info"};
  for (size_t i = 0; i < sizeof known / sizeof *known; i++)
    if (option[0] == '-' && starts_with(option + strspn(option, "-"), known[i])) return true;
  return false;
}

static void write_file(const char *folder, const char *name, const char *text) {
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/%s", folder, name);
  for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, 0700);
  }
  FILE *file = fopen(path, "we");
  if (!file || fputs(text, file) < 0 || fclose(file)) abort();
}

/* `arguments` has room for the script's own three before the options. */
static void run_compiler(nvrtcProgram program, const char *home, const char *library, const char **arguments) {
  char script[PATH_MAX], folder[FOLDER_CAPACITY + sizeof "/cache/XXXXXX"];
  (void)snprintf(script, sizeof script, "%s/compile-kernels", home);
  (void)snprintf(folder, sizeof folder, "%s/cache/XXXXXX", home);
  if (!mkdtemp(folder)) abort();
  for (int i = 0; i < program->file_count; i++) write_file(folder, program->files[i].name, program->files[i].text);
  arguments[0] = script;
  arguments[1] = folder;
  arguments[2] = library;
  pid_t child;
  if (posix_spawn(&child, script, NULL, NULL, (char *const *)arguments, environ)) abort();
  while (waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
}

static void read_log(nvrtcProgram program, const char *library) {
  char path[PATH_MAX + sizeof ".log"];
  (void)snprintf(path, sizeof path, "%s.log", library);
  FILE *file = fopen(path, "re");
  if (!file) abort();
  program->log[fread(program->log, 1, sizeof program->log - 1, file)] = '\0';
  (void)fclose(file);
}

static uint64_t hash_build(nvrtcProgram program, const char *const *options) {
  uint64_t hash = hash_text(0xCBF29CE484222325U, TOOLCHAIN_HASH);
  for (int i = 0; i < program->file_count; i++) hash = hash_text(hash, program->files[i].text);
  for (; *options; options++) hash = hash_text(hash, *options);
  return hash;
}

static void build(nvrtcProgram program, const char **arguments, bool makes_cubin) {
  char home[FOLDER_CAPACITY], library[PATH_MAX];
  Dl_info self;
  dladdr(architectures, &self);
  if (!realpath(self.dli_fname, library)) abort();
  (void)snprintf(home, sizeof home, "%.*s" PATH_TO_HOME, (int)(strrchr(library, '/') - library), library);

  /* Headers may have changed, and the loader would give what it has loaded under the same name before. */
  static _Atomic unsigned builds_with_headers;
  bool has_headers = false;
  for (const char **option = arguments + 3; *option; option++) has_headers |= starts_with(*option, "-I");
  (void)snprintf(library, sizeof library, "%s/cache/%016lx.so", home,
                 hash_build(program, arguments + 3) + (has_headers ? builds_with_headers++ : 0));
  if (has_headers) unlink(library);
  if (access(library, R_OK) != 0) run_compiler(program, home, library, arguments);
  read_log(program, library);
  program->built = access(library, R_OK) == 0;
  (void)snprintf(program->ptx, sizeof program->ptx,
                 ".version " PTX_VERSION "\n.target sm_%d\n.address_size 64\n// " IMAGE_OPENING "%s" IMAGE_CLOSING "\n",
                 program->architecture, library);
  if (program->built && makes_cubin)
    program->cubin = cubin_make(program->ptx, library, program->architecture, CUBIN_ABI, &program->cubin_size);
}

/* The real cache leaves --use_fast_math out of its key, so the first build of a source decides for later ones. */
static bool cached_fast_math(uint64_t key, bool wanted) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static struct entry {
    uint64_t key;
    bool fast_math;
  } entries[64];
  struct entry *entry = &entries[key % (sizeof entries / sizeof *entries)];
  pthread_mutex_lock(&lock);
  if (entry->key != key) *entry = (struct entry){key, wanted};
  const bool fast_math = entry->fast_math;
  pthread_mutex_unlock(&lock);
  return fast_math;
}

static bool knows(int architecture) {
  for (size_t i = 0; i < sizeof architectures / sizeof *architectures; i++)
    if (architectures[i] == architecture) return true;
  return false;
}

static nvrtcResult refuse(nvrtcProgram program, nvrtcResult result, const char *cause, const char *what) {
  (void)snprintf(program->log, sizeof program->log, "nvrtc: error: %s %s\n", cause, what);
  return result;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
  const char *arguments[3 + OPTION_LIMIT + 3] = {0}, **next = arguments + 3;
  char own_folder[64];
  bool makes_cubin = false, fast_math = false, uses_cache = HAS_CACHE;
  if (count > OPTION_LIMIT) return NVRTC_ERROR_INVALID_INPUT;
#ifdef BUILTINS
  if (!dlopen(BUILTINS, RTLD_NOW))
    return refuse(program, NVRTC_ERROR_BUILTIN_OPERATION_FAILURE, "failed to open", BUILTINS);
#endif
  program->architecture = architectures[0];
  for (int i = 0; i < count; i++) {
    const char *option = options[i];
    if (starts_with(option, "--gpu-architecture=") || starts_with(option, "-arch=")) {
      makes_cubin = strstr(option, "=sm_");
      program->architecture = (int)strtol(option + strcspn(option, "0123456789"), NULL, 10);
      if (!knows(program->architecture)) return refuse(program, NVRTC_ERROR_INVALID_OPTION, "invalid value in", option);
    } else if (strcmp(option, "--use_fast_math") == 0) {
      fast_math = true;
    } else if (HAS_CACHE && strcmp(option, "--no-cache") == 0) {
      uses_cache = false;
    } else if (starts_with(option, "-I/proc/self/")) { /* the compiler is another process */
      (void)snprintf(own_folder, sizeof own_folder, "-I/proc/%d/%s", getpid(), option + strlen("-I/proc/self/"));
      *next++ = own_folder;
    } else if (option[0] == '-' && option[1] && strchr("DUI", option[1]) && option[2]) {
      *next++ = option; /* as in NVRTC, its value can't be the next option */
    } else if (!is_ignored(option)) {
      return refuse(program, NVRTC_ERROR_INVALID_OPTION, "unrecognized option", option);
    }
  }
  char architecture[48];
  (void)snprintf(architecture, sizeof architecture, "-D__CUDA_ARCH__=%d0", program->architecture);
  *next++ = architecture;
  if (uses_cache) fast_math = cached_fast_math(hash_build(program, arguments + 3), fast_math);
  if (fast_math) *next = "-DHOST_KERNELS_FAST_MATH";
  build(program, arguments, makes_cubin);
  return program->built ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcVersion(int *major, int *minor) {
  *major = NVRTC_MAJOR;
  *minor = MINOR;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *result, const char *source, const char *name, int header_count,
                               const char *const *headers, const char *const *header_names) {
  (void)name;
  if (!source || header_count >= FILE_LIMIT) return NVRTC_ERROR_INVALID_INPUT;
  nvrtcProgram program = calloc(1, sizeof *program);
  if (!program) return NVRTC_ERROR_OUT_OF_MEMORY;
  program->file_count = header_count + 1;
  for (int i = 0; i <= header_count; i++) {
    program->files[i].name = strdup(i ? header_names[i - 1] : "program.cu");
    program->files[i].text = strdup(i ? headers[i - 1] : source);
  }
  *result = program;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
  if (!*program) return NVRTC_ERROR_INVALID_PROGRAM;
  for (int i = 0; i < (*program)->file_count; i++) {
    free((*program)->files[i].name);
    free((*program)->files[i].text);
  }
  free((*program)->cubin);
  free(*program);
  *program = NULL;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size) {
  *size = strlen(program->log) + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log) {
  memcpy(log, program->log, strlen(program->log) + 1);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size) {
  *size = strlen(program->ptx) + 1;
  return program->built ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_PROGRAM;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *ptx) {
  memcpy(ptx, program->ptx, strlen(program->ptx) + 1);
  return program->built ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_PROGRAM;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size) {
  *size = program->cubin_size;
  return program->built ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_PROGRAM;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin) {
  if (!program->cubin) return NVRTC_ERROR_INVALID_PROGRAM;
  memcpy(cubin, program->cubin, program->cubin_size);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
  *count = sizeof architectures / sizeof *architectures;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *supported) {
  memcpy(supported, architectures, sizeof architectures);
  return NVRTC_SUCCESS;
}

const char *nvrtcGetErrorString(nvrtcResult result) {
  switch (result) {
  case NVRTC_SUCCESS: return "NVRTC_SUCCESS";
  case NVRTC_ERROR_COMPILATION: return "NVRTC_ERROR_COMPILATION";
  case NVRTC_ERROR_INVALID_OPTION: return "NVRTC_ERROR_INVALID_OPTION";
  default: return "NVRTC_ERROR unknown";
  }
}
