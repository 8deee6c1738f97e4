/* The texts that the build packs into the library. */
#include "support.h"

#include "code/cache_bytes.h"
#include "code/inflate.h"
#include "prelude.inc"
#include "standard_headers.inc"

#include <fcntl.h>

static void expect_file(const unsigned char *packed, char *text, size_t size, const char *path) {
  struct bytes original = {0};
  cr_assert(bytes_add_file(&original, AT_FDCWD, path), "%s can't be read", path);
  cr_assert_eq(original.size + 1, size);
  inflate_text(packed, text);
  cr_expect_arr_eq(text, original.data, original.size);
  cr_expect_eq(text[original.size], 0);
  bytes_free(&original);
}

Test(embedding, gives_back_what_was_packed) {
  expect_file(packed_prelude, prelude, sizeof prelude, GENERATED "/prelude.txt");
  expect_file(packed_standard_headers, standard_headers, sizeof standard_headers, GENERATED "/standard_headers.txt");
}

/* Another CMake's zlib may choose these. */
Test(embedding, reads_fixed_and_stored_blocks) {
  /* A fixed block with the longest repeat, an empty stored block, a stored "end", and room to look ahead. */
  static const unsigned char packed[] = "\x3a\xbc\x32\x31\x69\x14\x0e\x26\x08\x00\x00\x00\xff\xff"
                                        "\x01\x03\x00\xfc\xff\x65\x6e\x64\0\0\0";
  char expected[512] = "\xC3\xA9", text[sizeof expected] = "", *end = expected + 2;
  for (int i = 0; i < 200; i++) end = stpcpy(end, "ab");
  stpcpy(end, "end");
  inflate_text(packed, text);
  cr_expect_str_eq(text, expected);
}
