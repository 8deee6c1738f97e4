#include "code/source.h"

#include "base/binary.h"
#include "base/options.h"
#include "code/portable.h"
#include "code/precision.h"
#include "code/signatures.h"
#include "code/vendor_text.h"

#include <stdlib.h>
#include <string.h>

static interop_status trim_text(const char **text, size_t *size) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  REQUIRE(*size < 2 || (memcmp(*text, "\xFF\xFE", 2) != 0 && memcmp(*text, "\xFE\xFF", 2) != 0),
          "code is UTF-16; save it as UTF-8");
  if (*size >= 3 && memcmp(*text, byte_order_mark, 3) == 0) {
    *text += 3;
    *size -= 3;
  }
  while (*size > 0 && (*text)[*size - 1] == '\0') --*size;
  const char *nul = memchr(*text, '\0', *size);
  REQUIRE(!nul, "code has a NUL at byte %td, so it is not source text of that size", nul - *text);
  return INTEROP_OK;
}

static interop_status build_text(const struct source *source, const struct headers *headers, source_builder *build,
                                 void *data, struct bytes *signatures) {
  if (signatures) TRY(signatures_read(source, headers, signatures));
  switch (source->format) {
  case INTEROP_FORMAT_PORTABLE: return portable_build(source, headers, build, data);
  case INTEROP_FORMAT_CUDA_C: return vendor_text_build_cuda(source, headers, build, data);
  default: return vendor_text_build_opencl(source, build, data);
  }
}

static interop_status build_copy(struct source *source, const char *options, char *clean_options, source_builder *build,
                                 void *data, struct bytes *signatures) {
  TRY(options_clean(options, clean_options));
  source->options = source->users_options = clean_options;
  if (source->format != INTEROP_FORMAT_NATIVE) source->precision = precision_take_options(clean_options);
  if (source->format == INTEROP_FORMAT_SPIRV) TRY(binary_check_spirv(source->code, source->size));
  if (source->format > INTEROP_FORMAT_CUDA_C) return build(source, data);
  struct headers headers = {0};
  if (signatures || source->format != INTEROP_FORMAT_OPENCL_C) TRY(headers_find(source->code, clean_options, &headers));
  const interop_status status = build_text(source, &headers, build, data, signatures);
  headers_free(&headers);
  return status;
}

interop_status source_build(interop_format format, const void *code, size_t size, const char *options,
                            source_builder *build, void *data, struct bytes *signatures) {
  REQUIRE(format >= INTEROP_FORMAT_PORTABLE && format <= INTEROP_FORMAT_NATIVE, "format %d is unknown", (int)format);
  REQUIRE_NOT_NULL(code);
  REQUIRE(size > 0, "size is 0");
  REQUIRE(size <= INTEROP_MAX_PROGRAM_SIZE, "size is %zu, past the limit of %u bytes", size, INTEROP_MAX_PROGRAM_SIZE);
  const char *text = code;
  if (format <= INTEROP_FORMAT_CUDA_C) TRY(trim_text(&text, &size));
  if (!options) options = "";
  char *copy = malloc(size + 1 + strlen(options) + 1);
  if (!copy) return FAIL_NO_MEMORY();
  memcpy(copy, text, size);
  copy[size] = '\0';
  struct source source = {.format = format, .code = copy, .size = size};
  const interop_status status = build_copy(&source, options, copy + size + 1, build, data, signatures);
  free(copy);
  return status;
}
