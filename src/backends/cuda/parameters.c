#include "backends/cuda/parameters.h"

#include "base/error.h"
#include "base/text.h"

#include <elf.h>
#include <string.h>

static const struct image_parameters unknown = {.is_known = false};

static bool read_at(const char *bytes, size_t size, uint64_t offset, void *to, size_t length) {
  if (offset > size || length > size - offset) return false;
  memcpy(to, bytes + offset, length);
  return true;
}

static bool read_section(const char *cubin, size_t size, const Elf64_Ehdr *header, size_t index, Elf64_Shdr *section) {
  return index < header->e_shnum &&
         read_at(cubin, size, header->e_shoff + index * sizeof *section, section, sizeof *section) &&
         section->sh_offset <= size && section->sh_size <= size - section->sh_offset;
}

/* A kernel's attributes are records of a format, a code and 16 bits: a value, or the length of what follows. */
static struct image_parameters in_attributes(const char *records, size_t size) {
  enum { HAS_VALUE = 3, HAS_LENGTH = 4, PARAMETER = 0x17, PARAMETER_BYTES = 0x19 };
  struct {
    uint8_t format, code;
    uint16_t value;
  } record;
  struct image_parameters found = {0};
  for (size_t at = 0; read_at(records, size, at, &record, sizeof record);
       at += sizeof record + (record.format == HAS_LENGTH ? record.value : 0)) {
    found.count += record.format == HAS_LENGTH && record.code == PARAMETER;
    if (record.format == HAS_VALUE && record.code == PARAMETER_BYTES) found.bytes = record.value;
  }
  /* Parameters of more than 4 KiB in all are listed in another way. */
  found.is_known = found.count > 0 || found.bytes == 0;
  return found;
}

static struct image_parameters in_cubin(const char *cubin, size_t size, const char *kernel) {
  static const char prefix[] = ".nv.info.";
  const size_t length = strlen(kernel) + 1, whole = strlen(prefix) + length;
  Elf64_Ehdr header;
  Elf64_Shdr names, section;
  if (!read_at(cubin, size, 0, &header, sizeof header) ||
      !read_section(cubin, size, &header, header.e_shstrndx, &names))
    return unknown;
  for (size_t i = 0; i < header.e_shnum; i++) {
    if (!read_section(cubin, size, &header, i, &section) || section.sh_name + whole > names.sh_size) continue;
    const char *name = cubin + names.sh_offset + section.sh_name;
    if (memcmp(name, prefix, strlen(prefix)) == 0 && memcmp(name + strlen(prefix), kernel, length) == 0)
      return in_attributes(cubin + section.sh_offset, section.sh_size);
  }
  return unknown;
}

static interop_status visit_in_cubin(const char *cubin, size_t size, kernel_visitor *visit, void *data) {
  enum { IS_KERNEL = 0x10 };
  Elf64_Ehdr header;
  Elf64_Shdr table = {0}, names;
  Elf64_Sym symbol;
  if (!read_at(cubin, size, 0, &header, sizeof header)) return INTEROP_OK;
  for (size_t i = 0; !read_section(cubin, size, &header, i, &table) || table.sh_type != SHT_SYMTAB; i++)
    if (i >= header.e_shnum) return INTEROP_OK;
  if (!read_section(cubin, size, &header, table.sh_link, &names)) return INTEROP_OK;
  for (size_t at = 0; read_at(cubin + table.sh_offset, table.sh_size, at, &symbol, sizeof symbol);
       at += sizeof symbol) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !(symbol.st_other & IS_KERNEL) || symbol.st_name >= names.sh_size)
      continue;
    const char *name = cubin + names.sh_offset + symbol.st_name;
    TRY(visit(name, strnlen(name, names.sh_size - symbol.st_name), data));
  }
  return INTEROP_OK;
}

struct token {
  const char *start;
  size_t length; /* 0 at the end */
};

/* The next word or sign of PTX, past spaces and comments. */
static struct token token_after(struct token last) {
  for (const char *at = last.start + last.length;;) {
    at += strspn(at, TEXT_SPACES);
    if (strncmp(at, "//", 2) == 0) {
      at = strchrnul(at, '\n');
    } else if (strncmp(at, "/*", 2) == 0) {
      const char *end = strstr(at + 2, "*/");
      at = end ? end + 2 : at + strlen(at);
    } else {
      const size_t length = strcspn(at, TEXT_SPACES "(),;{}/");
      return (struct token){at, length ? length : *at != '\0'};
    }
  }
}

static bool token_is(struct token token, const char *text) {
  return token.length == strlen(text) && memcmp(token.start, text, token.length) == 0;
}

static struct image_parameters in_ptx(const char *ptx, const char *kernel) {
  struct token token = token_after((struct token){ptx, 0});
  while (token.length && !(token_is(token, ".entry") && token_is(token_after(token), kernel)))
    token = token_after(token);
  struct image_parameters found = {.is_known = token.length > 0};
  for (; token.length && !token_is(token, ")") && !token_is(token, "{"); token = token_after(token))
    found.count += strncmp(token.start, ".param", strlen(".param")) == 0;
  return found;
}

static interop_status visit_in_ptx(const char *ptx, kernel_visitor *visit, void *data) {
  bool is_external = false;
  for (struct token token = {ptx, 0}; (token = token_after(token)).length; is_external = token_is(token, ".extern")) {
    if (!token_is(token, ".entry") || is_external) continue;
    const struct token name = token_after(token);
    TRY(visit(name.start, name.length, data));
  }
  return INTEROP_OK;
}

static bool is_cubin(const char *image, size_t size) { return size >= SELFMAG && memcmp(image, ELFMAG, SELFMAG) == 0; }

struct image_parameters parameters_in_image(const char *image, size_t size, const char *kernel) {
  return is_cubin(image, size) ? in_cubin(image, size, kernel) : in_ptx(image, kernel);
}

interop_status parameters_visit_kernels(const char *image, size_t size, kernel_visitor *visit, void *data) {
  return is_cubin(image, size) ? visit_in_cubin(image, size, visit, data) : visit_in_ptx(image, visit, data);
}
