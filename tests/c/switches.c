// Dense, sparse and clustered switches at every width, and the tables that LLVM makes of them.

#include "check.h"

#define CASE(n) case n: mix(__COUNTER__); break;
#define FALL(n) case n: mix(__COUNTER__);
#define EIGHT(n) CASE(n) FALL(n + 1) CASE(n + 2) CASE(n + 3) case n + 4: CASE(n + 5) CASE(n + 7)
#define SWITCH(name, T, cases)                                                                     \
  NOINLINE void name(uint64_t x) {                                                                 \
    switch ((T)x) { cases default: mix(-1); }                                                      \
  }

#define SWITCHES(X)                                                                                \
  X(empty, int, )                                                                                  \
  X(dense, int, EIGHT(0) EIGHT(8) EIGHT(16))                                                       \
  X(around_zero, int, EIGHT(-8) EIGHT(0))                                                          \
  X(signed_byte, int8_t, EIGHT(-128) EIGHT(120) CASE(-1))                                          \
  X(unsigned_byte, uint8_t, EIGHT(120) EIGHT(128) EIGHT(248))                                      \
  X(half, uint16_t, EIGHT(0x7ffc) CASE(0) CASE(0xffff))                                            \
  X(int_ends, int, EIGHT(INT32_MIN) EIGHT(INT32_MAX - 7))                                          \
  X(across_the_sign, unsigned, EIGHT(0x7ffffff8u) EIGHT(0x80000000u))                              \
  X(long_ends, int64_t, EIGHT(INT64_MIN) EIGHT(INT64_MAX - 7) CASE(0))                             \
  X(above_32_bits, uint64_t, EIGHT(0xfffffffcull) EIGHT(0x100000004ull))                           \
  X(sparse, int64_t, CASE(-0x80000000ll) CASE(-7) CASE(1) CASE(100) CASE(0x8000) CASE(0x10000)     \
                     CASE(0x80000000) CASE(0x0123456789abcdef))                                    \
  X(clusters, int, EIGHT(-130) CASE(-2) EIGHT(60) CASE(100) EIGHT(250) EIGHT(0x10000))             \
  X(ranges, int, CASE(1 ... 20) CASE(60 ... 70) CASE(200 ... 70000))                               \
  X(few_targets, int, case 2: case 9: case 10: case 13: CASE(32) case 0: case 31: CASE(63))
SWITCHES(SWITCH)

NOINLINE const char *to_text(unsigned n) {
  switch (n) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    case 3: return "three";
    case 5: return "five";
    default: return "many";
  }
}

NOINLINE int covered(unsigned n, int x) {
  switch (n & 3) {
    case 0: return x + 1;
    case 1: return x * 5;
    case 2: return x / 3;
    case 3: return opaque(x);
  }
  __builtin_unreachable();
}

// The cases enter the middle of a loop.
NOINLINE long unrolled(int count) {
  long sum = 1;
  int rounds = (count + 3) / 4;
  switch (count % 4) {
    case 0: do { sum += 3;
    case 3:      sum *= 2;
    case 2:      sum ^= rounds;
    case 1:      sum -= 1;
            } while (--rounds > 0);
  }
  return sum;
}

int main(void) {
#define CHECK(name, T, cases)                                                                      \
  EACH(i, edges) for (int near = -12; near <= 12; near++) name(edges[i] + near);                   \
  report(#name);
  SWITCHES(CHECK)
  for (int i = 0; i < opaque(9); i++) printf("%s %d %ld\n", to_text(i), covered(i, 40 + i), unrolled(i + 1));
}
