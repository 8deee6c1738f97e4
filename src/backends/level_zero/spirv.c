#include "backends/level_zero/spirv.h"

#include <stdlib.h>
#include <string.h>

enum { MAGIC = 0x07230203, HEADER_WORDS = 5, HEADER_ID_BOUND = 3, MOST_IDS = 0x400000 };
enum opcode {
  OP_MEMORY_MODEL = 14,
  OP_ENTRY_POINT = 15,
  OP_TYPE_INT = 21,
  OP_TYPE_FLOAT = 22,
  OP_TYPE_VECTOR = 23,
  OP_TYPE_ARRAY = 28,
  OP_TYPE_STRUCT = 30,
  OP_TYPE_POINTER = 32,
  OP_TYPE_FUNCTION = 33,
  OP_CONSTANT = 43,
  OP_FUNCTION = 54,
  OP_FUNCTION_END = 56,
  OP_FUNCTION_CALL = 57,
  OP_DECORATE = 71
};
enum { STORAGE_CONSTANT = 0, STORAGE_LOCAL = 4, STORAGE_GLOBAL = 5, STORAGE_PRIVATE = 7, DECORATION_PACKED = 10 };

struct spirv_id {
  uint32_t position; /* of the instruction that defines it, or 0 */
  uint32_t size;     /* of a type, or 0 if it is unknown or too large to be an argument */
  uint32_t alignment;
  bool packed;
};

/* Missing operands and ids out of range read as 0, which is no id, so that any bytes are safe to read. */
static uint32_t opcode_of(const uint32_t *instruction) { return *instruction & 0xffff; }
static uint32_t length_of(const uint32_t *instruction) { return *instruction >> 16; }
static uint32_t operand(const uint32_t *instruction, size_t index) {
  return index < length_of(instruction) ? instruction[index] : 0;
}
static const struct spirv_id *id_at(const struct spirv *spirv, const uint32_t *instruction, size_t index) {
  const uint32_t id = operand(instruction, index);
  return &spirv->ids[id < spirv->id_count ? id : 0];
}

/* The instruction that defines an operand, if it has that opcode. */
static const uint32_t *definition(const struct spirv *spirv, const uint32_t *instruction, size_t index,
                                  enum opcode opcode) {
  const uint32_t position = id_at(spirv, instruction, index)->position;
  return position && opcode_of(&spirv->words[position]) == opcode ? &spirv->words[position] : NULL;
}

static uint64_t round_up(uint64_t size, uint32_t alignment) { return (size + alignment - 1) / alignment * alignment; }

static void set_layout(struct spirv_id *type, uint64_t size, uint64_t alignment) {
  const bool known = size <= INTEROP_MAX_ARG_BYTES && alignment > 0 && alignment <= size;
  type->size = known ? (uint32_t)size : 0;
  type->alignment = known ? (uint32_t)alignment : 0;
}

static void lay_out_struct(const struct spirv *spirv, const uint32_t *instruction, struct spirv_id *type) {
  uint64_t size = 0;
  uint32_t widest = 1;
  for (size_t i = 2; i < length_of(instruction); i++) {
    const struct spirv_id *member = id_at(spirv, instruction, i);
    if (member->size == 0) return;
    const uint32_t alignment = type->packed ? 1 : member->alignment;
    size = round_up(size, alignment) + member->size;
    if (alignment > widest) widest = alignment;
  }
  set_layout(type, round_up(size, widest), widest);
}

/* As OpenCL C does. Types come after those they are made of, and after their decorations. */
static void lay_out(const struct spirv *spirv, const uint32_t *instruction, struct spirv_id *type) {
  const struct spirv_id *element = id_at(spirv, instruction, 2);
  switch (opcode_of(instruction)) {
  case OP_TYPE_INT:
  case OP_TYPE_FLOAT: set_layout(type, operand(instruction, 2) / 8, operand(instruction, 2) / 8); break;
  case OP_TYPE_POINTER: set_layout(type, sizeof(void *), sizeof(void *)); break;
  case OP_TYPE_STRUCT: lay_out_struct(spirv, instruction, type); break;
  case OP_TYPE_VECTOR: {
    const uint64_t lanes = operand(instruction, 3) == 3 ? 4 : operand(instruction, 3);
    set_layout(type, lanes * element->size, lanes * element->size);
    break;
  }
  case OP_TYPE_ARRAY: {
    const uint32_t *count = definition(spirv, instruction, 3, OP_CONSTANT);
    if (count) set_layout(type, (uint64_t)operand(count, 3) * element->size, element->alignment);
    break;
  }
  default: break;
  }
}

static void index_instruction(struct spirv *spirv, const uint32_t *instruction) {
  const uint32_t opcode = opcode_of(instruction);
  const bool is_type = opcode >= OP_TYPE_INT && opcode <= OP_TYPE_FUNCTION;
  const uint32_t id = operand(instruction, is_type || opcode == OP_DECORATE ? 1 : 2);
  if (id == 0 || id >= spirv->id_count) return;
  if (opcode == OP_DECORATE && operand(instruction, 2) == DECORATION_PACKED) spirv->ids[id].packed = true;
  if (is_type || opcode == OP_CONSTANT || opcode == OP_FUNCTION)
    spirv->ids[id].position = (uint32_t)(instruction - spirv->words);
  if (is_type) lay_out(spirv, instruction, &spirv->ids[id]);
}

#define FOR_EACH_INSTRUCTION(instruction, spirv)                                                                       \
  for (const uint32_t *(instruction) = (spirv)->words + HEADER_WORDS;                                                  \
       (instruction) < (spirv)->words + (spirv)->word_count; (instruction) += length_of(instruction))

/* What shows that the module isn't whole, or NULL. */
static const char *index_module(struct spirv *spirv) {
  bool has_memory_model = false, in_function = false;
  FOR_EACH_INSTRUCTION(instruction, spirv) {
    if (length_of(instruction) == 0) return "an instruction has no length";
    if (length_of(instruction) > spirv->word_count - (size_t)(instruction - spirv->words))
      return "it ends within an instruction";
    index_instruction(spirv, instruction);
    const uint32_t opcode = opcode_of(instruction);
    has_memory_model |= opcode == OP_MEMORY_MODEL;
    if (opcode == OP_FUNCTION || opcode == OP_FUNCTION_END) in_function = opcode == OP_FUNCTION;
  }
  if (!has_memory_model) return "it has no memory model";
  if (in_function) return "it ends within a function";
  FOR_EACH_INSTRUCTION(instruction, spirv) {
    const size_t callee = opcode_of(instruction) == OP_ENTRY_POINT     ? 2
                          : opcode_of(instruction) == OP_FUNCTION_CALL ? 3
                                                                       : 0;
    if (callee && !definition(spirv, instruction, callee, OP_FUNCTION)) return "a function that it names is missing";
  }
  return NULL;
}

static interop_status refuse(const char *flaw) {
  return FAIL_NATIVE(INTEROP_ERROR_BUILD, INTEROP_BACKEND_LEVEL_ZERO, 0, "the SPIR-V is truncated or damaged: %s",
                     flaw);
}

interop_status spirv_read(const void *code, size_t size, struct spirv **spirv) {
  uint32_t header[HEADER_WORDS] = {0};
  memcpy(header, code, size < sizeof header ? size : sizeof header);
  if (header[0] != MAGIC)
    return FAIL_NATIVE(INTEROP_ERROR_BUILD, INTEROP_BACKEND_LEVEL_ZERO, 0,
                       "the code isn't SPIR-V: it doesn't start with the magic number 0x%08x", MAGIC);
  if (size < sizeof header || size % sizeof *header != 0) return refuse("it ends within a word or its header");
  if (header[HEADER_ID_BOUND] == 0 || header[HEADER_ID_BOUND] > MOST_IDS) return refuse("its id bound is out of range");

  struct spirv *made = malloc(sizeof *made + size);
  if (!made) return FAIL_NO_MEMORY();
  made->id_count = header[HEADER_ID_BOUND];
  made->ids = calloc(made->id_count, sizeof *made->ids);
  made->word_count = size / sizeof *made->words;
  memcpy(made->words, code, size);
  const char *flaw = made->ids ? index_module(made) : NULL;
  if (!made->ids || flaw) {
    spirv_free(made);
    return flaw ? refuse(flaw) : FAIL_NO_MEMORY();
  }
  *spirv = made;
  return INTEROP_OK;
}

void spirv_free(struct spirv *spirv) {
  if (spirv) free(spirv->ids);
  free(spirv);
}

static struct parameter describe_parameter(const struct spirv *spirv, const uint32_t *signature, size_t index) {
  const uint32_t *pointer = definition(spirv, signature, index, OP_TYPE_POINTER);
  if (!pointer)
    return (struct parameter){.kinds = 1 << INTEROP_ARG_VALUE, .size = id_at(spirv, signature, index)->size};
  switch (operand(pointer, 2)) {
  case STORAGE_CONSTANT:
  case STORAGE_GLOBAL: /* a value is a user's own pointer */
    return (struct parameter){.kinds = 1 << INTEROP_ARG_BUFFER | 1 << INTEROP_ARG_VALUE, .size = sizeof(void *)};
  case STORAGE_LOCAL: return (struct parameter){.kinds = 1 << INTEROP_ARG_LOCAL};
  case STORAGE_PRIVATE: /* a struct that is passed by value */
    return (struct parameter){.kinds = 1 << INTEROP_ARG_VALUE, .size = id_at(spirv, pointer, 3)->size};
  default: return (struct parameter){.kinds = PARAMETER_ANY};
  }
}

void spirv_describe(const struct spirv *spirv, const char *name, size_t count, struct parameter *parameters) {
  enum { NAME = 3, FIRST_PARAMETER = 3, SIGNATURE = 4 }; /* operands of an entry point, a signature and a function */
  const size_t name_size = strlen(name) + 1;
  FOR_EACH_INSTRUCTION(entry, spirv) {
    if (opcode_of(entry) == OP_FUNCTION) return;
    if (opcode_of(entry) != OP_ENTRY_POINT || length_of(entry) * sizeof *entry < NAME * sizeof *entry + name_size ||
        memcmp(entry + NAME, name, name_size) != 0)
      continue;
    const uint32_t *function = definition(spirv, entry, 2, OP_FUNCTION);
    const uint32_t *signature = function ? definition(spirv, function, SIGNATURE, OP_TYPE_FUNCTION) : NULL;
    if (!signature || length_of(signature) != FIRST_PARAMETER + count) return;
    for (size_t i = 0; i < count; i++) parameters[i] = describe_parameter(spirv, signature, FIRST_PARAMETER + i);
    return;
  }
}
