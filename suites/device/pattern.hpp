#pragma once

// Test data, computed alike on the host and on the GPU, one 64-bit word at a time.

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define LAUNCHMATRIX_EVERYWHERE __host__ __device__ inline
#else
#define LAUNCHMATRIX_EVERYWHERE inline
#endif

namespace launchmatrix {

using Word = std::uint64_t;

enum class Element { fixed64, int32, float32, float16, bfloat16 };

/// Each element is `weight` times a pseudo-random function of its position. A sum over ranks is therefore the same
/// pattern with the sum of the weights. Weights are small enough that the sum is exact in any order of addition.
struct Pattern {
  Element element = Element::fixed64;
  Word seed = 0;
  Word weight = 1;
  Word first = 0;  ///< the position of the buffer's first word
};

LAUNCHMATRIX_EVERYWHERE Word scramble(Word value) {
  value = (value + 1) * 0x9e3779b97f4a7c15ULL;
  value = (value ^ (value >> 32U)) * 0xd6e8feb86659fd93ULL;
  return value ^ (value >> 29U);
}

LAUNCHMATRIX_EVERYWHERE Word float_bits(float value) {
  std::uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

/// `weight` times a signed power of two from 1/16 to 8, which both 16-bit types hold exactly.
LAUNCHMATRIX_EVERYWHERE Word narrow_float_bits(Element element, Word random, Word weight) {
  if (weight == 0) return 0;
  const Word bits = float_bits(static_cast<float>(weight << (random & 7U)) / 16);
  const Word sign = (random & 8U) << 12U;
  return sign | (element == Element::bfloat16 ? bits >> 16U : (bits - (Word{127 - 15} << 23U)) >> 13U);
}

LAUNCHMATRIX_EVERYWHERE Word word_at(const Pattern& pattern, Word index) {
  const Word random = scramble(pattern.seed + pattern.first + index);
  const Word weight = pattern.weight;
  if (pattern.element == Element::fixed64) return (random | 1U) * weight;
  if (pattern.element == Element::int32) {
    return ((random & 1023U) + 1) * weight | ((random >> 32U & 1023U) + 1) * weight << 32U;
  }
  if (pattern.element == Element::float32) {
    return float_bits(static_cast<float>(((random & 63U) + 1) * weight)) |
           float_bits(static_cast<float>(((random >> 32U & 63U) + 1) * weight)) << 32U;
  }
  Word word = 0;
  for (unsigned shift = 0; shift < 64; shift += 16)
    word |= narrow_float_bits(pattern.element, random >> shift, weight) << shift;
  return word;
}

/// The input of rank `position` of `ranks` to the sum that `seed` identifies.
inline Pattern contribution(Element element, Word seed, int position, int ranks) {
  const Word random = scramble(~seed + static_cast<Word>(position));
  if (element == Element::fixed64) return {element, seed, random | 1U};
  const Word most = element == Element::int32     ? 1U << 20U
                    : element == Element::float32 ? 1U << 18U
                    : element == Element::float16 ? 2048
                                                  : 256;
  const auto count = static_cast<Word>(ranks);
  // If there are more ranks than the type can count, they contribute in rotation.
  if (count > most) return {element, seed, (seed % count + static_cast<Word>(position)) % count < most ? 1U : 0U};
  return {element, seed, 1 + random % (most / count)};
}

inline Pattern total(Element element, Word seed, int ranks) {
  Pattern sum{element, seed, 0};
  for (int position = 0; position < ranks; ++position)
    sum.weight += contribution(element, seed, position, ranks).weight;
  return sum;
}

/// Fills an output buffer before an operation, so that verification finds any word left unwritten.
inline Pattern poison(Word seed) { return {Element::fixed64, ~seed, 0xdeadbeefU}; }

}  // namespace launchmatrix
