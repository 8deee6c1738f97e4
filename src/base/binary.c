#include "base/binary.h"

#include "base/error.h"

#include <elf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct fatbin_header {
  uint32_t magic;
  uint16_t version, header_size;
  uint64_t size;
};
static const uint32_t fatbin_magic = 0xBA55ED50;

static bool fits(uint64_t offset, uint64_t length, size_t size) { return offset <= size && length <= size - offset; }

static bool elf_is_whole(const char *code, size_t size) {
  Elf64_Ehdr header;
  if (size < sizeof header) return false;
  memcpy(&header, code, sizeof header);
  if (header.e_shnum && header.e_shentsize != sizeof(Elf64_Shdr)) return false;
  if (!fits(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), size) ||
      !fits(header.e_phoff, (uint64_t)header.e_phnum * header.e_phentsize, size))
    return false;
  for (size_t i = 0; i < header.e_shnum; i++) {
    Elf64_Shdr section;
    memcpy(&section, code + header.e_shoff + i * sizeof section, sizeof section);
    /* Some of NVIDIA's own section types have a size and no bytes. */
    const bool has_bytes = section.sh_type != SHT_NULL && section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC;
    if (has_bytes && !fits(section.sh_offset, section.sh_size, size)) return false;
  }
  return true;
}

static bool fatbin_is_whole(const char *code, size_t size) {
  struct fatbin_header header;
  if (size < sizeof header) return false;
  memcpy(&header, code, sizeof header);
  return header.header_size >= sizeof header && fits(header.header_size, header.size, size);
}

/* PoCL's format has a header, and then its files and its kernels, each of which starts with its size. This reads
 * version 9, which PoCL 3 writes. */
static bool is_truncated_pocl(const char *code, size_t size) {
  enum { VERSION_AT = 16, KERNEL_COUNT_AT = 20, FILE_COUNT_AT = 32, HEADER_SIZE = 77 };
  static const char magic[] = "poclbin";
  if (size < strlen(magic) || memcmp(code, magic, strlen(magic)) != 0) return false;
  if (size < HEADER_SIZE) return true;
  uint32_t version, kernels, files;
  memcpy(&version, code + VERSION_AT, sizeof version);
  memcpy(&kernels, code + KERNEL_COUNT_AT, sizeof kernels);
  memcpy(&files, code + FILE_COUNT_AT, sizeof files);
  for (uint64_t i = 0, at = HEADER_SIZE, length; version == 9 && i < (uint64_t)files + kernels; i++, at += length) {
    if (!fits(at, sizeof length, size)) return true;
    memcpy(&length, code + at, sizeof length);
    if (i < files) length += sizeof length; /* a kernel's size counts itself already */
    if (length < sizeof length || !fits(at, length, size)) return true;
  }
  return false;
}

enum binary_kind binary_find_kind(const void *code, size_t size) {
  static const char elf_start[] = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB};
  if (size >= sizeof elf_start && memcmp(code, elf_start, sizeof elf_start) == 0) return BINARY_ELF;
  return size >= sizeof fatbin_magic && memcmp(code, &fatbin_magic, sizeof fatbin_magic) == 0 ? BINARY_FATBIN
                                                                                              : BINARY_OTHER;
}

interop_status binary_check_native(interop_backend backend, const void *code, size_t size) {
  const enum binary_kind kind = binary_find_kind(code, size);
  if (kind == BINARY_ELF && !elf_is_whole(code, size))
    return FAIL_NATIVE(INTEROP_ERROR_BUILD, backend, 0,
                       "the cubin or other ELF binary is truncated: its headers or sections run past its size");
  if (kind == BINARY_FATBIN && !fatbin_is_whole(code, size))
    return FAIL_NATIVE(INTEROP_ERROR_BUILD, backend, 0, "the fatbin is truncated: its header gives a larger size");
  if (is_truncated_pocl(code, size))
    return FAIL_NATIVE(INTEROP_ERROR_BUILD, backend, 0, "the PoCL binary is truncated: its parts run past its size");
  return INTEROP_OK;
}

enum {
  SPIRV_MAGIC = 0x07230203,
  SPIRV_ID_BOUND = 3, /* its word in the header */
  SPIRV_HEADER_WORDS = 5,
  SPIRV_ENTRY_POINT = 15,
  SPIRV_FUNCTION = 54,
  SPIRV_FUNCTION_END = 56,
  SPIRV_FUNCTION_CALL = 57,
  SPIRV_MOST_IDS = 1 << 22 /* the standard's limit */
};

enum { IS_USED = 1, IS_DEFINED = 2 };

/* A cut between two functions leaves only whole instructions, and shows in a function that is used and not defined. */
static interop_status check_instructions(const uint32_t *words, size_t count, unsigned char *functions, size_t ids) {
  uint32_t last = 0;
  for (size_t at = SPIRV_HEADER_WORDS, length; at < count; at += length) {
    length = words[at] >> 16;
    if (length == 0 || length > count - at)
      return FAIL(INTEROP_ERROR_BUILD, "the SPIR-V is truncated: the instruction at word %zu runs past its end", at);
    last = words[at] & 0xffff;
    const size_t operand = last == SPIRV_FUNCTION_CALL                           ? 3
                           : last == SPIRV_ENTRY_POINT || last == SPIRV_FUNCTION ? 2
                                                                                 : 0;
    if (operand && operand < length && words[at + operand] < ids)
      functions[words[at + operand]] |= last == SPIRV_FUNCTION ? IS_DEFINED : IS_USED;
  }
  if (last != SPIRV_FUNCTION_END || memchr(functions, IS_USED, ids))
    return FAIL(INTEROP_ERROR_BUILD, "the SPIR-V is truncated: it stops before the end of its functions");
  return INTEROP_OK;
}

interop_status binary_check_spirv(const uint32_t *words, size_t size) {
  const size_t count = size / sizeof *words;
  if (size % sizeof *words != 0 || count <= SPIRV_HEADER_WORDS || words[0] != SPIRV_MAGIC)
    return FAIL(INTEROP_ERROR_BUILD, "code is not SPIR-V, or is truncated: it lacks a whole header or whole words");
  const size_t ids = words[SPIRV_ID_BOUND] < SPIRV_MOST_IDS ? words[SPIRV_ID_BOUND] : SPIRV_MOST_IDS;
  unsigned char *functions = calloc(ids + 1, 1);
  if (!functions) return FAIL_NO_MEMORY();
  const interop_status status = check_instructions(words, count, functions, ids);
  free(functions);
  return status;
}
