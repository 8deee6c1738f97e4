/* Compiles source with no device, only to hear of its errors. */
#include "base/process.h"
#include "base/settings.h"
#include "code/source.h"

static interop_status compile(const struct source *source, void *backend) {
  return ((const struct backend *)backend)->source_check(source);
}

static interop_status check(interop_backend id, interop_format format, const void *code, size_t size,
                            const char *options) {
  REQUIRE(backend_entry_of(id), "backend %d is not a backend", (int)id);
  TRY(settings_check());
  const struct backend *backend = registry_find(id);
  if (!backend || !feature_is_enabled((enum feature)(1 << id)))
    return FAIL_NATIVE(INTEROP_ERROR_UNAVAILABLE, id, 0, "%s is unavailable: %s", interop_backend_name(id),
                       backend ? "INTEROP_DISABLE turns it off" : "the library was built without its headers");
  if (!backend->source_check)
    return FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, id, 0, "%s compiles only for a device; use interop_program_create",
                       interop_backend_name(id));
  REQUIRE(format != INTEROP_FORMAT_SPIRV && format != INTEROP_FORMAT_NATIVE, "format %d is not source", (int)format);
  return source_build(format, code, size, options, compile, (void *)backend, NULL);
}

interop_status interop_source_check(interop_backend backend, interop_format format, const void *code, size_t size,
                                    const char *options) {
  return PUBLIC_CALL(check(backend, format, code, size, options));
}
