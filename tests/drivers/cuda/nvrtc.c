/* A test double of NVRTC. compile-kernels builds the source for the host, into a cache beside this library, and the
 * PTX and cubin only name the result. */
#include "kernel_abi.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <nvrtc.h>
#include <spawn.h>
#include <stdbool.h>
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
  bool built, has_cubin;
  char ptx[2 * PATH_MAX], log[LOG_CAPACITY];
};

static const int architectures[] = {75, 80, 86, 89, 90};

static uint64_t hash_text(uint64_t hash, const char *text) {
  do hash = (hash ^ (unsigned char)*text) * 0x100000001B3U;
  while (*text++);
  return hash;
}

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

/* Those that change nothing on the host. */
static bool is_ignored(const char *option) {
  static const char *const known[] = {"gpu-architecture", "arch",          "fmad",     "std",
                                      "default-device",   "use_fast_math", "lineinfo", "device-as-default",
                                      "diag-suppress",    "maxrregcount",  "restrict", "generate-line-info"};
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

static void build(nvrtcProgram program, const char **arguments) {
  char home[FOLDER_CAPACITY], library[PATH_MAX];
  Dl_info self;
  dladdr(architectures, &self);
  (void)snprintf(home, sizeof home, "%.*s", (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname);

  uint64_t hash = hash_text(0xCBF29CE484222325U, TOOLCHAIN_HASH);
  bool reads_files = false;
  for (int i = 0; i < program->file_count; i++) hash = hash_text(hash, program->files[i].text);
  for (const char **option = arguments + 3; *option; option++) {
    hash = hash_text(hash, *option);
    reads_files |= starts_with(*option, "-I");
  }
  (void)snprintf(library, sizeof library, "%s/cache/%016lx.so", home, hash);
  if (reads_files) unlink(library);
  if (access(library, R_OK) != 0) run_compiler(program, home, library, arguments);
  read_log(program, library);
  program->built = access(library, R_OK) == 0;
  (void)snprintf(program->ptx, sizeof program->ptx,
                 ".version 8.0\n.target sm_75\n.address_size 64\n// " IMAGE_OPENING "%s" IMAGE_CLOSING "\n", library);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
  const char *arguments[3 + OPTION_LIMIT + 1] = {0}, **next = arguments + 3;
  if (count > OPTION_LIMIT) return NVRTC_ERROR_INVALID_INPUT;
  for (int i = 0; i < count; i++) {
    const char *option = options[i];
    if (strstr(option, "=sm_")) program->has_cubin = true;
    /* As in NVRTC, a value can't be the next option. */
    if (option[0] == '-' && option[1] && strchr("DUI", option[1]) && option[2])
      *next++ = option;
    else if (!is_ignored(option)) {
      (void)snprintf(program->log, sizeof program->log, "nvrtc: error: unrecognized option %s\n", option);
      return NVRTC_ERROR_INVALID_OPTION;
    }
  }
  build(program, arguments);
  return program->built ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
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

/* An ELF header, the PTX, and a table with the null section. A virtual architecture has no cubin. */
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size) {
  *size = program->has_cubin ? sizeof(Elf64_Ehdr) + strlen(program->ptx) + sizeof(Elf64_Shdr) : 0;
  return program->built ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_PROGRAM;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin) {
  if (!program->built || !program->has_cubin) return NVRTC_ERROR_INVALID_PROGRAM;
  const Elf64_Ehdr header = {
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_EXEC,
      .e_machine = EM_CUDA,
      .e_shoff = sizeof header + strlen(program->ptx),
      .e_ehsize = sizeof header,
      .e_phentsize = sizeof(Elf64_Phdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = 1,
  };
  memcpy(cubin, &header, sizeof header);
  memcpy(cubin + sizeof header, program->ptx, header.e_shoff - sizeof header);
  memset(cubin + header.e_shoff, 0, sizeof(Elf64_Shdr));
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
