/* libocloc's interface, and the file in which run_ocloc leaves its answer. */
#ifndef TEST_ZE_OCLOC_H
#define TEST_ZE_OCLOC_H

#include <stdint.h>

__attribute__((visibility("default"))) int
oclocInvoke(unsigned argument_count, const char **arguments, uint32_t source_count, const uint8_t **sources,
            const uint64_t *source_sizes, const char **source_names, uint32_t header_count, const uint8_t **headers,
            const uint64_t *header_sizes, const char **header_names, uint32_t *count, uint8_t ***contents,
            uint64_t **sizes, char ***names);
__attribute__((visibility("default"))) int oclocFreeOutput(uint32_t *count, uint8_t ***contents, uint64_t **sizes,
                                                           char ***names);

/* The outputs' contents follow it. */
struct answer {
  int code;
  uint32_t count;
  struct {
    char name[128];
    uint64_t size;
  } outputs[8];
};

#endif
