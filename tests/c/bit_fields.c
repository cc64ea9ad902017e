// Bit-fields, whose storage units reach the backend as integers of odd widths.

#include "check.h"

#define SHAPES(X)                                                                                  \
  X(byte, unsigned a : 1; signed b : 3; bool c : 1;)                                               \
  X(three_bytes, signed a : 7; unsigned b : 9; signed c : 8;)                                      \
  X(five_bytes, int64_t a : 33; uint64_t b : 2; int64_t c : 5;)                                    \
  X(seven_bytes, uint64_t a : 17; int64_t b : 31; uint64_t c : 8;)                                 \
  X(nine_bytes, uint64_t a : 3; int64_t b : 63; uint64_t c : 6;)                                   \
  X(thirteen_bytes, int64_t a : 35; uint64_t b : 35; int64_t c : 34;)                              \
  X(wide, int128_t a : 100; uint128_t b : 20; signed c : 8;)                                       \
  X(separated, signed char a; signed : 0; unsigned b : 5; signed : 4; short c : 11;)               \
  X(guarded, volatile signed a : 12; volatile unsigned b : 12; signed char c;)

#define DEFINE_ONE(name, attribute, fields)                                                        \
  struct attribute name { fields };                                                                \
  struct name name##_initialised = {1, 2, 1};                                                      \
  NOINLINE struct name name##_by_value(struct name s, uint64_t n) {                                \
    s.a ^= n, s.c = s.b < s.a;                                                                     \
    return s;                                                                                      \
  }                                                                                                \
  NOINLINE void name##_in_place(struct name *s, uint64_t n) {                                      \
    mix(s->b = n), mix(s->a >> 1), mix(s->c += 1), mix(s->b / 3);                                  \
  }                                                                                                \
  static void check_##name(void) {                                                                 \
    struct name row[3] = {name##_initialised, name##_initialised, name##_initialised};             \
    EACH(i, edges) {                                                                               \
      row[1] = name##_by_value(row[1], edges[i]);                                                  \
      name##_in_place(&row[1], edges[i]);                                                          \
      EACH(j, row) mix_wide(row[j].a), mix_wide(row[j].b), mix_wide(row[j].c);                     \
    }                                                                                              \
    report(#name);                                                                                 \
  }

#define DEFINE(name, fields) DEFINE_ONE(name, , fields) DEFINE_ONE(packed_##name, __attribute__((packed)), fields)
SHAPES(DEFINE)

#define CHECK(name, fields) check_##name(), check_packed_##name();
int main(void) { SHAPES(CHECK) }
