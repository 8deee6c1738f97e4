/* What every call goes through: the lock, the counts, planted failures, and finding symbols. */
#include "driver.h"

#include <stdarg.h>
#include <stdio.h>

pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;
struct tally tally;
_Thread_local bool on_driver_thread;

static _Thread_local const char *current_call = "a stream's work";
static struct call_site *sites;
static struct {
  const char *name, *failed;
  size_t countdown;
  CUresult error;
} planted;
static const char *hidden[16];
static size_t hidden_count;

CUresult violation(CUresult error, const char *format, ...) {
  char cause[256];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  tally.violations++;
  if (tally.tolerant) return error;
  (void)fprintf(stderr, "CUDA double: %s: %s\n", current_call, cause);
  abort();
}

CUresult call_begin(struct call_site *site, unsigned flags) {
  pthread_mutex_lock(&driver_lock);
  if (site->count++ == 0) {
    memcpy(site->name, site->function, strcspn(site->function, "_"));
    site->next = sites;
    sites = site;
  }
  current_call = site->name;
  if (on_driver_thread) return violation(CUDA_ERROR_NOT_PERMITTED, "called from a driver's callback");
  if (!tally.initialized && !(flags & BEFORE_INIT)) return CUDA_ERROR_NOT_INITIALIZED;

  const bool counts = planted.name ? strcmp(planted.name, site->name) == 0 : !(flags & NEVER_FAILS);
  if (counts && planted.countdown && (planted.countdown == CUDA_DOUBLE_EVERY_CALL || --planted.countdown == 0)) {
    planted.failed = site->name;
    return planted.error;
  }
  if (flags & NEEDS_CONTEXT) TRY(context_require_any());
  return flags & UNSAFE ? capture_check_unsafe_call() : CUDA_SUCCESS;
}

void call_end(const CUresult *unused) {
  (void)unused;
  pthread_mutex_unlock(&driver_lock);
}

size_t count_calls(const char *name) {
  LOCK_SCOPE();
  size_t count = 0;
  for (const struct call_site *site = sites; site; site = site->next)
    if (!name || strcmp(name, site->name) == 0) count += site->count;
  return count;
}

void fail_call(const char *name, size_t nth, CUresult error) {
  LOCK_SCOPE();
  planted.name = name;
  planted.countdown = nth;
  planted.error = error;
  if (nth) planted.failed = NULL;
}

const char *failed_call(void) {
  LOCK_SCOPE();
  return planted.failed;
}

void hide_symbol(const char *name) {
  LOCK_SCOPE();
  if (hidden_count == sizeof hidden / sizeof *hidden) abort();
  hidden[hidden_count++] = name;
}

static CUresult check_symbol(const char *name, int version, CUdriverProcAddressQueryResult *status) {
  static struct call_site site = {.function = "cuGetProcAddress"};
  __attribute__((cleanup(call_end))) const CUresult entered = call_begin(&site, BEFORE_INIT | NEVER_FAILS);
  if (entered) return entered;
  if (version < 12000 || version >= 13000)
    return violation(CUDA_ERROR_INVALID_VALUE, "%s: only the signatures of CUDA 12 are served, not %d", name, version);
  static const struct {
    const char *name;
    int version;
  } newer[] = {{"cuFuncGetName", 12030}, {"cuFuncGetParamInfo", 12040}, {"cuStreamGetGreenCtx", 12040}};
  for (size_t i = 0; i < sizeof newer / sizeof *newer; i++)
    if (strcmp(name, newer[i].name) == 0 && (version < newer[i].version || machine.driver_version < newer[i].version))
      *status = CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
  for (size_t i = 0; i < hidden_count; i++)
    if (strcmp(name, hidden[i]) == 0) *status = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  return CUDA_SUCCESS;
}

/* CUDA 12.3 gave these edge data. Every other function has one signature in CUDA 12, its second or else its first. */
static const char *suffix_of(const char *name, int version) {
  static const struct {
    const char *name, *before, *since;
  } changed[] = {{"cuGraphAddDependencies", "", "_v2"},
                 {"cuGraphGetEdges", "", "_v2"},
                 {"cuGraphNodeGetDependencies", "", "_v2"},
                 {"cuStreamGetCaptureInfo", "_v2", "_v3"},
                 {"cuStreamUpdateCaptureDependencies", "", "_v2"}};
  for (size_t i = 0; i < sizeof changed / sizeof *changed; i++)
    if (strcmp(name, changed[i].name) == 0)
      return version < 12030 || machine.driver_version < 12030 ? changed[i].before : changed[i].since;
  return "_v2";
}

/* As in the real driver, a missing symbol is a success with a NULL function. */
CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *result) {
  CUdriverProcAddressQueryResult status = CU_GET_PROC_ADDRESS_SUCCESS;
  REQUIRE(name && function && flags != CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
  TRY(check_symbol(name, version, &status));
  *function = NULL;
  if (status == CU_GET_PROC_ADDRESS_SUCCESS) {
    char versioned[96];
    (void)snprintf(versioned, sizeof versioned, "%s%s", name, suffix_of(name, version));
    void *self = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    *function = dlsym(self, versioned);
    if (!*function) *function = dlsym(self, name);
    if (!*function) status = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  }
  if (result) *result = status;
  return CUDA_SUCCESS;
}

/* NVIDIA's own libraries ask for private tables. The real NVRTC does without them. */
CUresult cuGetExportTable(const void **table, const CUuuid *id) {
  (void)id;
  *table = NULL;
  return CUDA_ERROR_NOT_SUPPORTED;
}

#define ERROR(name, text)                                                                                              \
  { CUDA_##name, "CUDA_" #name, text }
static const struct {
  CUresult code;
  const char *name, *text;
} errors[] = {
    ERROR(SUCCESS, "no error"),
    ERROR(ERROR_INVALID_VALUE, "invalid argument"),
    ERROR(ERROR_OUT_OF_MEMORY, "out of memory"),
    ERROR(ERROR_NOT_INITIALIZED, "not initialized"),
    ERROR(ERROR_NO_DEVICE, "no device"),
    ERROR(ERROR_INVALID_DEVICE, "no such device"),
    ERROR(ERROR_INVALID_IMAGE, "bad image"),
    ERROR(ERROR_INVALID_CONTEXT, "bad context"),
    ERROR(ERROR_NO_BINARY_FOR_GPU, "no code for this device"),
    ERROR(ERROR_INVALID_PTX, "bad PTX"),
    ERROR(ERROR_UNSUPPORTED_PTX_VERSION, "the PTX is newer than the driver"),
    ERROR(ERROR_CONTEXT_IS_DESTROYED, "the context is destroyed"),
    ERROR(ERROR_PEER_ACCESS_UNSUPPORTED, "the devices aren't peers"),
    ERROR(ERROR_OPERATING_SYSTEM, "a system call failed"),
    ERROR(ERROR_INVALID_HANDLE, "bad handle"),
    ERROR(ERROR_ILLEGAL_STATE, "not in this state"),
    ERROR(ERROR_NOT_FOUND, "no such name"),
    ERROR(ERROR_NOT_READY, "not ready"),
    ERROR(ERROR_ILLEGAL_ADDRESS, "bad address"),
    ERROR(ERROR_LAUNCH_OUT_OF_RESOURCES, "the launch needs too much"),
    ERROR(ERROR_PEER_ACCESS_ALREADY_ENABLED, "peer access is on already"),
    ERROR(ERROR_HOST_MEMORY_ALREADY_REGISTERED, "registered already"),
    ERROR(ERROR_LAUNCH_FAILED, "a kernel failed"),
    ERROR(ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, "the blocks don't all fit at once"),
    ERROR(ERROR_NOT_PERMITTED, "not permitted"),
    ERROR(ERROR_NOT_SUPPORTED, "not supported"),
    ERROR(ERROR_STREAM_CAPTURE_UNSUPPORTED, "not allowed during capture"),
    ERROR(ERROR_STREAM_CAPTURE_INVALIDATED, "the capture failed earlier"),
    ERROR(ERROR_STREAM_CAPTURE_MERGE, "would merge two captures"),
    ERROR(ERROR_STREAM_CAPTURE_UNMATCHED, "the capture began on another stream"),
    ERROR(ERROR_STREAM_CAPTURE_UNJOINED, "the capture has unjoined work"),
    ERROR(ERROR_STREAM_CAPTURE_ISOLATION, "would depend on work outside the capture"),
    ERROR(ERROR_STREAM_CAPTURE_IMPLICIT, "the legacy stream would depend on a capture"),
    ERROR(ERROR_CAPTURED_EVENT, "the event was recorded in a capture"),
    ERROR(ERROR_STREAM_CAPTURE_WRONG_THREAD, "the capture began on another thread"),
    ERROR(ERROR_UNKNOWN, "unknown error"),
};

static CUresult describe_error(CUresult code, bool by_name, const char **description) {
  *description = NULL;
  for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
    if (errors[i].code == code) *description = by_name ? errors[i].name : errors[i].text;
  return *description ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult code, const char **name) { return describe_error(code, true, name); }

CUresult cuGetErrorString(CUresult code, const char **text) { return describe_error(code, false, text); }
