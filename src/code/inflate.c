#include "code/inflate.h"

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { INFLATE_END = 256, INFLATE_LITERALS = 288, INFLATE_DISTANCES = 32, INFLATE_LONGEST = 15 };

struct bit_reader {
  const unsigned char *bytes;
  size_t position;
};

struct prefix_code {
  uint16_t counts[INFLATE_LONGEST + 1]; /* of the codes of each length */
  uint16_t symbols[INFLATE_LITERALS];   /* in the order of their codes */
};

/* At least the next 25 bits, with the first lowest. */
static uint32_t inflate_peek(const struct bit_reader *reader) {
  uint32_t word;
  memcpy(&word, reader->bytes + reader->position / 8, sizeof word);
  return le32toh(word) >> reader->position % 8;
}

static unsigned inflate_number(struct bit_reader *reader, unsigned bits) {
  const unsigned number = inflate_peek(reader) & ((1U << bits) - 1);
  reader->position += bits;
  return number;
}

static void inflate_make_code(struct prefix_code *code, const uint8_t *lengths, unsigned count) {
  *code = (struct prefix_code){0};
  uint16_t *next = code->symbols;
  for (unsigned length = 1; length <= INFLATE_LONGEST; length++)
    for (unsigned symbol = 0; symbol < count; symbol++)
      if (lengths[symbol] == length) *next++ = (uint16_t)symbol, code->counts[length]++;
}

static unsigned inflate_symbol(struct bit_reader *reader, const struct prefix_code *code) {
  unsigned length = 0, shorter = 0, rank = 0; /* `rank` is among the codes of that length */
  for (uint32_t bits = inflate_peek(reader); rank >= code->counts[length]; bits >>= 1) {
    rank = 2 * (rank - code->counts[length]) + bits % 2;
    shorter += code->counts[length++];
  }
  reader->position += length;
  return code->symbols[shorter + rank];
}

/* Reads the lengths of a block's own codes, which have a code themselves. Gives how many are for literals. */
static unsigned inflate_lengths(struct bit_reader *reader, uint8_t *lengths) {
  static const uint8_t order[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
  const unsigned literals = 257 + inflate_number(reader, 5), all = literals + 1 + inflate_number(reader, 5);
  uint8_t own_lengths[sizeof order] = {0};
  for (unsigned i = 0, given = 4 + inflate_number(reader, 4); i < given; i++)
    own_lengths[order[i]] = (uint8_t)inflate_number(reader, 3);
  struct prefix_code code;
  inflate_make_code(&code, own_lengths, sizeof order);
  for (unsigned i = 0; i < all;) {
    const unsigned symbol = inflate_symbol(reader, &code);
    if (symbol < 16)
      lengths[i++] = (uint8_t)symbol;
    else if (symbol == 16)
      for (const unsigned end = i + 3 + inflate_number(reader, 2); i < end; i++) lengths[i] = lengths[i - 1];
    else /* a run of zeros */
      i += symbol == 17 ? 3 + inflate_number(reader, 3) : 11 + inflate_number(reader, 7);
  }
  return literals;
}

static unsigned inflate_fixed_lengths(uint8_t *lengths) {
  for (unsigned i = 0; i < INFLATE_LITERALS + INFLATE_DISTANCES; i++)
    lengths[i] = i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : i < INFLATE_LITERALS ? 8 : 5;
  return INFLATE_LITERALS;
}

/* Symbols for lengths and distances come in groups. From the third on, each takes one more extra bit. */
static unsigned inflate_amount(struct bit_reader *reader, unsigned symbol, unsigned group_bits) {
  const unsigned group = symbol >> group_bits;
  if (group == 0) return symbol;
  return (symbol - ((group - 1) << group_bits)) << (group - 1) | inflate_number(reader, group - 1);
}

static char *inflate_coded_block(struct bit_reader *reader, bool is_fixed, char *to) {
  uint8_t lengths[INFLATE_LITERALS + INFLATE_DISTANCES] = {0};
  const unsigned literal_count = is_fixed ? inflate_fixed_lengths(lengths) : inflate_lengths(reader, lengths);
  struct prefix_code literals, distances;
  inflate_make_code(&literals, lengths, literal_count);
  inflate_make_code(&distances, lengths + literal_count, INFLATE_DISTANCES);
  for (unsigned symbol; (symbol = inflate_symbol(reader, &literals)) != INFLATE_END;) {
    if (symbol < INFLATE_END) {
      *to++ = (char)symbol;
      continue;
    }
    const unsigned length = symbol == 285 ? 258 : 3 + inflate_amount(reader, symbol - INFLATE_END - 1, 2);
    const char *from = to - 1 - inflate_amount(reader, inflate_symbol(reader, &distances), 1);
    if (from + length <= to)
      memmove(to, from, length);
    else
      for (unsigned i = 0; i < length; i++) to[i] = from[i]; /* repeats what it has just written */
    to += length;
  }
  return to;
}

static char *inflate_stored_block(struct bit_reader *reader, char *to) {
  reader->position = (reader->position + 7) / 8 * 8;
  const unsigned size = inflate_number(reader, 16);
  reader->position += 16;
  for (unsigned i = 0; i < size; i++) *to++ = (char)inflate_number(reader, 8);
  return to;
}

void inflate_text(const unsigned char *packed, char *to) {
  struct bit_reader reader = {packed, 0};
  for (bool is_last = false; !is_last;) {
    is_last = inflate_number(&reader, 1);
    const unsigned kind = inflate_number(&reader, 2);
    to = kind == 0 ? inflate_stored_block(&reader, to) : inflate_coded_block(&reader, kind == 1, to);
  }
}
