/* CUDA's fatbins, which another backend's driver may try to read too. */
#include "conformance.h"

SUITE(fatbins);

TEST(fatbins, that_are_truncated_are_refused_on_every_backend) {
  static const struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
    char start[16];
  } fatbin = {0xBA55ED50, 1, 16, 4096, {0}};
  interop_program *program = NULL;
  for (size_t size = sizeof fatbin.magic; size <= sizeof fatbin; size++)
    REFUSED(BUILD, "fatbin is truncated",
            interop_program_create(test_context(), INTEROP_FORMAT_NATIVE, &fatbin, size, NULL, &program));
}
