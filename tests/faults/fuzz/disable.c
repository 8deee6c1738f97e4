#include "base/settings.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const struct {
    const char *word;
    uint32_t feature;
  } features[] = {{"CUDA", 1 << INTEROP_BACKEND_CUDA},
                  {"OPENCL", 1 << INTEROP_BACKEND_OPENCL},
                  {"LEVEL", 1 << INTEROP_BACKEND_LEVEL_ZERO},
                  {"GRAPHS", FEATURE_GRAPHS},
                  {"SHARING", FEATURE_SHARING},
                  {"PEER", FEATURE_PEER},
                  {"POOLS", FEATURE_POOLS},
                  {"OVERLAP", FEATURE_OVERLAP},
                  {"STAGING", FEATURE_STAGING},
                  {"CACHE", FEATURE_CACHE}};
  char *text = text_from(data, size), *other = retype(text);
  uint32_t disabled = UINT32_MAX, other_disabled = UINT32_MAX, named = 0;
  for (size_t i = 0; i < sizeof features / sizeof *features; i++)
    if (strstr(other, features[i].word)) named |= features[i].feature;
  const bool refused = is_refused(settings_parse_disabled(text, &disabled));
  HOLDS(disabled == (refused ? UINT32_MAX : named));
  HOLDS(is_refused(settings_parse_disabled(other, &other_disabled)) == refused && other_disabled == disabled);
  free(other);
  free(text);
  return 0;
}
