/* NVRTC, opened when the first source is compiled. */
#include "backends/cuda/driver.h"

#include "backends/cuda/overlap.h"
#include "base/process.h"
#include "base/settings.h"
#include "base/text.h"

#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define NVRTC_SYMBOLS(X) \
  X(CreateProgram) X(CompileProgram) X(DestroyProgram) X(GetProgramLogSize) X(GetProgramLog) X(GetErrorString) \
  X(GetCUBINSize) X(GetCUBIN) X(GetPTXSize) X(GetPTX) X(GetNumSupportedArchs) X(GetSupportedArchs)
/* clang-format on */

enum { OWN_OPTIONS = 4, MAX_ARCHITECTURES = 64, FIRST_TO_OVERLAP = 90 };

static struct {
#define DECLARE(name) __typeof__(nvrtc##name) *(name);
  NVRTC_SYMBOLS(DECLARE)
} rtc;
static struct failure *why_missing;

static interop_status open_compiler(void) {
  /* The toolkit's folder is not always on the loader's path. */
  static const char *const names[] = {"libnvrtc.so.13", "libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so",
                                      "libnvrtc.so", NULL};
  void *library;
  TRY(library_open(INTEROP_BACKEND_CUDA, names,
                   "NVRTC (the CUDA toolkit's cuda-nvrtc package) to compile source, or give PTX or a cubin",
                   &library));
#define FIND(name)                                                                                                     \
  if (!library_find(library, "nvrtc" #name, &rtc.name))                                                                \
    return FAIL(INTEROP_ERROR_UNAVAILABLE, "NVRTC lacks nvrtc" #name);
  NVRTC_SYMBOLS(FIND)
  return INTEROP_OK;
}

static void open_once(void) { why_missing = error_set_aside(open_compiler()); }

static interop_status check(const char *call, nvrtcResult code) {
  if (code == NVRTC_SUCCESS) return INTEROP_OK;
  const interop_status status = code == NVRTC_ERROR_OUT_OF_MEMORY ? INTEROP_ERROR_OUT_OF_MEMORY : INTEROP_ERROR_BUILD;
  return FAIL_NATIVE(status, INTEROP_BACKEND_CUDA, code, "%s failed with %s", call, rtc.GetErrorString(code));
}

#define NVRTC(name, ...) check("nvrtc" #name, rtc.name(__VA_ARGS__))

/* Machine code if the compiler knows the device, else PTX that the driver can finish. */
static void name_target(int architecture, char *option, size_t size) {
  int count = 0, known[MAX_ARCHITECTURES], best = 0;
  if (rtc.GetNumSupportedArchs(&count) != NVRTC_SUCCESS || count > MAX_ARCHITECTURES ||
      rtc.GetSupportedArchs(known) != NVRTC_SUCCESS)
    count = 0;
  for (int i = 0; i < count; i++)
    if (known[i] <= architecture && known[i] > best) best = known[i];
  (void)snprintf(option, size, "--gpu-architecture=%s_%d", best && best != architecture ? "compute" : "sm",
                 best ? best : architecture);
}

/* Splits in place, as OpenCL compilers do: at spaces outside double quotes, with "-D name" as one option. */
static int split_options(char *text, const char **options) {
  int count = 0;
  for (char *from = text + strspn(text, TEXT_SPACES), *to = text; *from; from += strspn(from, TEXT_SPACES)) {
    const char *option = options[count++] = to;
    for (bool quoted = false; *from; from++) {
      const bool awaits_value = to - option == 2 && option[0] == '-' && strchr("DIU", option[1]);
      if (*from == '"')
        quoted = !quoted;
      else if (quoted || !strchr(TEXT_SPACES, *from))
        *to++ = *from;
      else if (!awaits_value)
        break;
    }
    from += *from != '\0';
    *to++ = '\0';
  }
  return count;
}

static interop_status run_compiler(nvrtcProgram program, const struct source *source, int architecture) {
  char *text = strdup(source->options), target[48];
  const char **options = text ? malloc((strlen(text) / 2 + 1 + OWN_OPTIONS) * sizeof *options) : NULL;
  if (!options) {
    free(text);
    return FAIL_NO_MEMORY();
  }
  int count = split_options(text, options);
  name_target(architecture, target, sizeof target);
  if (!strstr(source->options, "-arch")) options[count++] = target;
  if (source->format == INTEROP_FORMAT_PORTABLE) {
    /* The host doesn't fuse multiplies and adds, and a function must give the same answer on both sides. */
    if (!strstr(source->options, "-fmad")) options[count++] = "--fmad=false";
    options[count++] = "--device-as-default-execution-space";
    options[count++] = "-Drestrict=__restrict__";
  }
  const interop_status status = NVRTC(CompileProgram, program, count, options);
  free(options);
  free(text);
  return status;
}

static interop_status copy_code(nvrtcProgram program, bool is_cubin, bool has_waits, struct cuda_image *image) {
  char *list = image->bytes + image->size;
  *list = '\0';
  TRY(is_cubin ? NVRTC(GetCUBIN, program, image->bytes) : NVRTC(GetPTX, program, image->bytes));
  if (has_waits) TRY(NVRTC(GetPTX, program, list));
  overlap_list_kernels(list);
  return INTEROP_OK;
}

static interop_status take_image(nvrtcProgram program, bool has_waits, struct cuda_image **image) {
  size_t cubin_size = 0, ptx_size = 0;
  const bool is_cubin = rtc.GetCUBINSize(program, &cubin_size) == NVRTC_SUCCESS && cubin_size > 0;
  if (!is_cubin || has_waits) TRY(NVRTC(GetPTXSize, program, &ptx_size));
  const size_t size = is_cubin ? cubin_size : ptx_size;
  struct cuda_image *taken = malloc(sizeof *taken + size + (has_waits ? ptx_size : 0) + 1);
  if (!taken) return FAIL_NO_MEMORY();
  taken->size = size;
  const interop_status status = copy_code(program, is_cubin, has_waits, taken);
  if (status == INTEROP_OK)
    *image = taken;
  else
    free(taken);
  return status;
}

static interop_status create_program(const struct source *source, bool adds_waits, nvrtcProgram *program) {
  char *changed = adds_waits ? overlap_add_waits(source->code) : NULL;
  if (adds_waits && !changed) return FAIL_NO_MEMORY();
  const interop_status status =
      NVRTC(CreateProgram, program, changed ? changed : source->code, "source", 0, NULL, NULL);
  free(changed);
  return status;
}

interop_status cuda_compile(const struct source *source, int architecture, struct cuda_image **image, char **log) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_once);
  if (why_missing) return failure_raise(why_missing);

  nvrtcProgram program;
  const bool adds_waits = source->format == INTEROP_FORMAT_PORTABLE && architecture >= FIRST_TO_OVERLAP &&
                          cu.records_overlap && feature_is_enabled(FEATURE_OVERLAP);
  TRY(create_program(source, adds_waits, &program));
  interop_status status = run_compiler(program, source, architecture);
  size_t size;
  if (rtc.GetProgramLogSize(program, &size) == NVRTC_SUCCESS && (*log = calloc(size + 1, 1)))
    rtc.GetProgramLog(program, *log);
  if (status == INTEROP_OK)
    status = take_image(program, adds_waits, image);
  else if (*log)
    error_record(status, INTEROP_BACKEND_CUDA, interop_last_error()->native_code, "%s:\n%s",
                 interop_last_error()->message, *log);
  rtc.DestroyProgram(&program);
  return status;
}
