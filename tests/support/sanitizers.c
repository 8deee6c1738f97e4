/* Makes the sanitizers fail a Criterion run, and keeps them quiet about drivers. It is compiled in rather than set in
 * the environment, so that a test run by hand behaves as it does under CTest. */
#include <stdlib.h>

#if defined(__SANITIZE_THREAD__)
#define UNDER_THREAD_SANITIZER
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define UNDER_THREAD_SANITIZER
#endif
#endif

#define HOOK(name, text)                                                                                               \
  __attribute__((visibility("default"))) const char *name(void);                                                       \
  const char *name(void) { return text; }

/* Criterion ignores a worker's exit code once the test has ended, but not a signal. CUDA maps the shadow gap.
 * The hook in __tls_get_addr guesses the bounds of a library's thread-local block, and LeakSanitizer dies with
 * "Tracer caught signal 11" when it scans a wrong guess. It still scans those blocks, as the loader's allocations. */
HOOK(__asan_default_options,
     "abort_on_error=1:allocator_may_return_null=1:protect_shadow_gap=0:intercept_tls_get_addr=0")
HOOK(__ubsan_default_options, "halt_on_error=1:abort_on_error=1:print_stacktrace=1")
/* Each test is a process, which by default would sleep for a second at its exit to catch late races. */
HOOK(__tsan_default_options,
     "halt_on_error=1:abort_on_error=1:allocator_may_return_null=1:report_thread_leaks=0:atexit_sleep_ms=30")
HOOK(__lsan_default_options, "print_suppressions=0")

/* These can hide a leaked OpenCL object, so the ownership tests count references too. */
HOOK(__lsan_default_suppressions, "leak:libpocl\nleak:libLLVM\nleak:libclang-cpp\nleak:libhwloc\nleak:libnvrtc\n"
                                  "leak:libigdrcl\nleak:liboclgrind\n")
HOOK(__tsan_default_suppressions, "race:libLLVM\nrace:libclang-cpp\n"
                                  "race:libpocl\nmutex:libpocl\ndeadlock:libpocl\n")

/* As under CTest (no_cache.cmake), a test that is run by hand stays out of the user's cache of builds. */
__attribute__((constructor)) static void avoid_build_cache(void) { setenv("INTEROP_CACHE", "/dev/null", 0); }

/* Only a sanitizer's runtime defines this. */
__attribute__((weak)) void __sanitizer_print_stack_trace(void);

/* Intel's drivers open libraries with RTLD_DEEPBIND, which ends a sanitized process. */
__attribute__((constructor)) static void tame_intel_drivers(void) {
  if (!__sanitizer_print_stack_trace) return;
  setenv("NEOReadDebugKeys", "1", 1);
  setenv("DisableDeepBind", "1", 1);
}

#ifdef UNDER_THREAD_SANITIZER
/* Criterion's sandbox picks a mapping address with rand_r, and ThreadSanitizer allows only some. */
__attribute__((visibility("default"))) int rand_r(unsigned *seed) {
  *seed = *seed * 1103515245U + 12345U;
  return 0x350000 + (int)(*seed >> 16 & 0x3fff);
}
#endif
