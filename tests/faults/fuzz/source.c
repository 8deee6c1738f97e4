/* The first byte is the format. Accepted code must reach the compiler whole, and be safe for a driver to walk. */
#include "code/source.h"
#include "fuzz.h"

static void check_spirv(const uint32_t *words, size_t size) {
  size_t at = 5;
  while (at < size / 4) {
    HOLDS(words[at] >> 16 > 0);
    at += words[at] >> 16;
  }
  HOLDS(at * 4 == size);
}

struct input {
  const uint8_t *data;
  size_t size;
};

/* Only a byte order mark and closing NULs may go. Portable text is rewritten, but no line of it may move. */
static void check_text(const struct source *source, const uint8_t *data, size_t size) {
  const char *text = source->code;
  HOLDS(strlen(text) == source->size);
  if (size >= 3 && memcmp(data, "\xEF\xBB\xBF", 3) == 0) data += 3, size -= 3;
  while (size > 0 && data[size - 1] == '\0') size--;
  if (source->format != INTEROP_FORMAT_PORTABLE) HOLDS(source->size == size && memcmp(text, data, size) == 0);
  size_t lines = 0;
  text += source->added_bytes;
  for (size_t i = 0; i < size; i++) lines += data[i] == '\n';
  for (; *text; text++) lines -= *text == '\n';
  HOLDS(lines == 0);
}

static interop_status check(const struct source *source, void *data) {
  const struct input *input = data;
  HOLDS(((const char *)source->code)[source->size] == '\0');
  if (source->format <= INTEROP_FORMAT_CUDA_C)
    check_text(source, input->data, input->size);
  else
    HOLDS(source->size == input->size && memcmp(source->code, input->data, input->size) == 0);
  if (source->format == INTEROP_FORMAT_SPIRV) check_spirv(source->code, source->size);
  return INTEROP_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size-- == 0) return 0;
  const interop_format format = *data++ % 8;
  struct bytes signatures = {0};
  (void)is_refused(source_build(format, data, size, NULL, check, &(struct input){data, size}, &signatures));
  bytes_free(&signatures);
  return 0;
}
