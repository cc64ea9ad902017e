// What is particular to __int128: widening products, shifts across the halves, conversions, and
// values that flow through loops, switches and more arguments than there are registers.

#include "check.h"

#define SHIFTS(n) mix_wide(x << n), mix_wide(x >> n), mix_wide((int128_t)x >> n)

NOINLINE void shifts(uint128_t x) {
  SHIFTS(1), SHIFTS(32), SHIFTS(63), SHIFTS(64), SHIFTS(65), SHIFTS(96), SHIFTS(127);
  for (int n = 0; n < 128; n++) SHIFTS(n), mix_wide(x << n | x >> (-n & 127));
}

NOINLINE void products(uint64_t x, uint64_t y) {
  mix_wide((uint128_t)x * y);
  mix_wide((int128_t)(int64_t)x * (int64_t)y);
  mix_wide((int128_t)(int64_t)x * (int128_t)(y >> 1));
  mix((uint128_t)x * y >> 64);
  mix((int128_t)(int64_t)x * (int64_t)y >> 64);
  mix((uint128_t)x * y % 0xffffffff00000001);
  mix(((uint128_t)x + y) >> 64);
}

NOINLINE void conversions(uint128_t x) {
  mix_float(x), mix_float((float)(x >> 1)), mix_float((int128_t)x), mix_float((float)(int128_t)x);
  mix_wide((uint128_t)(double)(x >> 1)), mix_wide((uint128_t)(float)(x >> 1));
  mix_wide((int128_t)(double)((int128_t)x >> 1)), mix_wide((int128_t)(float)((int128_t)x >> 1));
  mix_wide((int8_t)x), mix_wide((uint16_t)x), mix_wide((int32_t)x), mix_wide((bool)x), mix_wide(-x);
}

NOINLINE int classify(int128_t x) {
  switch (x) {
    case 0: return 1;
    case -1: return 2;
    case (int128_t)1 << 64: return 3;
    case UINT64_MAX: return 4;
    case 7: return 5;
    default: return 6;
  }
}

NOINLINE uint128_t fibonacci(int n) {
  uint128_t a = 0, b = 1;
  while (n--) {
    uint128_t sum = a + b;
    a = b, b = sum;
  }
  return a;
}

NOINLINE uint128_t crowded(int a, uint128_t b, uint128_t c, uint128_t d, int e, uint128_t f) {
  return a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f;
}

uint128_t table[] = {1, (uint128_t)0xabcd << 100 | 5, -3};

int main(void) {
#define FOR_PAIRS(call)                                                                            \
  EACH(i, edges) EACH(j, edges) {                                                                  \
    uint128_t x = (uint128_t)edges[i] << 64 | edges[j];                                            \
    call;                                                                                          \
  }                                                                                                \
  report(#call);
  FOR_PAIRS(shifts(x))
  FOR_PAIRS(products(x, x >> 64))
  FOR_PAIRS(conversions(x))
  FOR_PAIRS(mix(classify(x)))
  FOR_PAIRS(mix_wide(crowded(i, x, ~x, x << 3, j, table[i % 3])))
  for (uint128_t x = fibonacci(opaque(180)); x; x /= 10) putchar('0' + x % 10);
  puts(" is a Fibonacci number, backwards");
}
