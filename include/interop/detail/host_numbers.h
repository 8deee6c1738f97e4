/* What devices have instructions for and the host's C lacks. */

INTEROP_DETAIL_FUNCTION uint64_t INTEROP_DETAIL_host_mul_hi(uint64_t a_, uint64_t b_) {
  const uint64_t a_low_ = a_ & 0xFFFFFFFF, a_high_ = a_ >> 32, b_low_ = b_ & 0xFFFFFFFF, b_high_ = b_ >> 32;
  const uint64_t middle_ = a_high_ * b_low_ + (a_low_ * b_low_ >> 32);
  return a_high_ * b_high_ + (middle_ >> 32) + ((a_low_ * b_high_ + (middle_ & 0xFFFFFFFF)) >> 32);
}

/* A negative factor is 2^64 less than its bits say, which takes the other factor off the high half. */
INTEROP_DETAIL_FUNCTION int64_t INTEROP_DETAIL_host_signed_mul_hi(int64_t a_, int64_t b_) {
  const uint64_t excess_ = (a_ < 0 ? (uint64_t)b_ : 0) + (b_ < 0 ? (uint64_t)a_ : 0);
  return (int64_t)(INTEROP_DETAIL_host_mul_hi((uint64_t)a_, (uint64_t)b_) - excess_);
}

#define INTEROP_DETAIL_HOST_CAST(name, from, to)                                                                       \
  INTEROP_DETAIL_FUNCTION to name(from value_) {                                                                       \
    to result_;                                                                                                        \
    __builtin_memcpy(&result_, &value_, sizeof result_);                                                               \
    return result_;                                                                                                    \
  }
INTEROP_DETAIL_HOST_CAST(INTEROP_DETAIL_host_float_bits, float, uint32_t)
INTEROP_DETAIL_HOST_CAST(INTEROP_DETAIL_host_bits_float, uint32_t, float)
INTEROP_DETAIL_HOST_CAST(INTEROP_DETAIL_host_double_bits, double, uint64_t)
INTEROP_DETAIL_HOST_CAST(INTEROP_DETAIL_host_bits_double, uint64_t, double)

/* Halfway cases go to the even result. */
INTEROP_DETAIL_FUNCTION uint32_t INTEROP_DETAIL_shift_rounding(uint32_t bits_, uint32_t count_) {
  return (bits_ + (1U << (count_ - 1)) - 1 + (bits_ >> count_ & 1)) >> count_;
}

/* In integers, so that the host's rounding mode and math options don't matter. The exponents' biases differ by 112. */
INTEROP_DETAIL_FUNCTION uint16_t INTEROP_DETAIL_host_half_bits(float value_) {
  const uint32_t bits_ = INTEROP_DETAIL_host_float_bits(value_), size_ = bits_ & 0x7FFFFFFF, exponent_ = size_ >> 23;
  const uint32_t half_ = size_ > 0x7F800000     ? 0x7FFF /* NaN */
                         : exponent_ > 112 + 30 ? 0x7C00 /* infinite */
                         : exponent_ > 112      ? INTEROP_DETAIL_shift_rounding(size_ - (112U << 23), 13)
                         : exponent_ > 112 - 11 /* subnormal */
                             ? INTEROP_DETAIL_shift_rounding((size_ & 0x7FFFFF) | 0x800000, 126 - exponent_)
                             : 0;
  return (uint16_t)((bits_ >> 16 & 0x8000) | half_);
}

INTEROP_DETAIL_FUNCTION float INTEROP_DETAIL_host_bits_half(uint32_t half_) {
  const uint32_t size_ = half_ & 0x7FFF;
  const uint32_t bits_ = size_ >= 0x7C00  ? size_ << 13 | 0x7F800000
                         : size_ >= 0x400 ? (size_ << 13) + (112U << 23)
                                          : INTEROP_DETAIL_host_float_bits((float)size_ / 16777216.0f);
  return INTEROP_DETAIL_host_bits_float((half_ & 0x8000) << 16 | bits_);
}
