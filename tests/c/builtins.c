// Overflow builtins, bit counting, and the idioms that LLVM turns into intrinsics of its own.

#include "check.h"

#define OVERFLOW(op, X, Y, R)                                                                      \
  NOINLINE void op##_##X##_##Y##_##R(X x, Y y) {                                                   \
    R result;                                                                                      \
    mix(__builtin_##op##_overflow(x, y, &result)), mix_wide(result);                               \
    if (__builtin_##op##_overflow(x, (Y)100, &result)) mix_wide(result);                           \
  }
#define CHECK(op, X, Y, R)                                                                         \
  EACH(i, edges) EACH(j, edges) {                                                                  \
    op##_##X##_##Y##_##R(edges[i] | (uint128_t)edges[j] << 64, (int64_t)edges[j]);                 \
  }                                                                                                \
  report(#op " " #X " " #Y " " #R);

#define OPS(F, X, Y, R) F(add, X, Y, R) F(sub, X, Y, R) F(mul, X, Y, R)
#define SAME(F, T) OPS(F, T, T, T)
#define ALL(F)                                                                                     \
  SAME(F, int8_t) SAME(F, uint8_t) SAME(F, int16_t) SAME(F, uint16_t) SAME(F, int32_t)             \
  SAME(F, uint32_t) SAME(F, int64_t) SAME(F, uint64_t) SAME(F, int128_t) SAME(F, uint128_t)        \
  OPS(F, int32_t, uint32_t, int32_t) OPS(F, int64_t, uint64_t, int64_t)                            \
  OPS(F, uint8_t, int8_t, uint16_t) OPS(F, int64_t, int64_t, uint32_t)
ALL(OVERFLOW)

NOINLINE void counts(uint64_t x, uint64_t y) {
  uint32_t low = x;
  mix(x ? __builtin_clzll(x) : 64), mix(x ? __builtin_ctzll(x) : 64), mix(__builtin_popcountll(x));
  mix(low ? __builtin_clz(low) : 32), mix(low ? __builtin_ctz(low) : 32), mix(__builtin_popcount(low));
  mix(__builtin_clzs(x | 1)), mix(__builtin_ctzs(x | 0x8000)), mix(__builtin_popcount((uint8_t)y));
  mix(__builtin_ffs(low)), mix(__builtin_ffsll(x)), mix(__builtin_parityll(x)), mix(__builtin_clrsb(low));
}

NOINLINE void reversals(uint64_t x, uint64_t y) {
  mix(__builtin_bswap16(x)), mix(__builtin_bswap32(x)), mix(__builtin_bswap64(y));
  mix(__builtin_bitreverse8(x)), mix(__builtin_bitreverse32(x)), mix(__builtin_bitreverse64(y));
}

NOINLINE void funnels(uint64_t x, uint64_t y) {
  unsigned n = (x ^ y) & 63;
  mix(x << 13 | y >> 51), mix((uint32_t)x << 5 | (uint32_t)y >> 27), mix((uint8_t)(x << 3 | (uint8_t)y >> 5));
  mix(n ? x << n | y >> (64 - n) : x), mix(n ? x >> n | y << (64 - n) : x);
}

static int64_t clamp(int64_t x, int64_t low, int64_t high) { return x < low ? low : x > high ? high : x; }

NOINLINE void saturation(uint64_t x, uint64_t y) {
  mix(x + y < x ? UINT64_MAX : x + y), mix(x > y ? x - y : 0);
  mix(clamp((int8_t)x + (int8_t)y, -128, 127)), mix(clamp((int16_t)x - (int16_t)y, -32768, 32767));
  mix(clamp((int64_t)(int32_t)x + (int32_t)y, INT32_MIN, INT32_MAX));
}

NOINLINE void carries(uint64_t x, uint64_t y) {
  unsigned long long carry = x & 1;
  mix(__builtin_addcll(x, y, carry, &carry)), mix(__builtin_subcll(x, y, carry, &carry)), mix(carry);
}

// The optimiser gives these loops a closed form, in integers one bit wider than their own.
NOINLINE void series(uint64_t x, uint64_t y) {
  uint32_t narrow = 0;
  uint64_t wide = y;
  for (uint32_t i = 0; i < (x & 255); i++) narrow += i * i;
  for (uint64_t i = 0; i < (y & 255); i++) wide += i * i * i + x;
  mix(narrow), mix(wide);
}

NOINLINE void hints(uint64_t x, uint64_t y) {
  char buffer[24];
  __builtin_prefetch(buffer);
  __builtin_assume((x | 1) != 0);
  if (__builtin_expect(x == y, 0)) mix(__builtin_object_size(buffer + 4, 0));
  if (__builtin_constant_p(x)) __builtin_trap();
  if (x * 2 == 1) __builtin_unreachable();
  mix(__builtin_return_address(0) != NULL), mix(__builtin_frame_address(0) != NULL);
}

int main(void) {
  ALL(CHECK)
#define FOR_PAIRS(function) EACH(i, edges) EACH(j, edges) function(edges[i], edges[j]); report(#function);
  FOR_PAIRS(counts) FOR_PAIRS(reversals) FOR_PAIRS(funnels) FOR_PAIRS(saturation)
  FOR_PAIRS(carries) FOR_PAIRS(series) FOR_PAIRS(hints)
}
