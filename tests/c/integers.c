// Every integer operator at every width, on variables, on constants and on memory.

#include "check.h"

#define BITS(T) (8 * (int)sizeof(T))
#define DIVIDES(T, U, x, y) (y != 0 && !(y == (T)-1 && (U)x == (U)1 << (BITS(T) - 1)))
#define WRAP(T, U, x, op, y) (T)(1u * (U)(x) op (U)(y))

#define OPERATIONS(X, T, U)                                                                        \
  X(T, add, WRAP(T, U, x, +, y)) X(T, sub, WRAP(T, U, x, -, y)) X(T, mul, WRAP(T, U, x, *, y))     \
  X(T, div, DIVIDES(T, U, x, y) ? x / y : 0) X(T, rem, DIVIDES(T, U, x, y) ? x % y : 0)            \
  X(T, and, x & y) X(T, or, x | y) X(T, xor, x ^ y) X(T, and_not, x & ~y)                          \
  X(T, shl, (U)x << (y & (BITS(T) - 1))) X(T, shr, x >> (y & (BITS(T) - 1)))                       \
  X(T, eq, x == y) X(T, ne, x != y) X(T, lt, x < y) X(T, le, x <= y) X(T, gt, x > y)               \
  X(T, ge, x >= y) X(T, min, x < y ? x : y) X(T, max, x > y ? x : y) X(T, test, x & y ? 5 : x)     \
  X(T, sign, (x > y) - (x < y)) X(T, mask, -(T)(x < y)) X(T, abs, x < y ? -(U)x : (U)x)            \
  X(T, sum_is_less, WRAP(T, U, x, +, y) < x) X(T, halved_sum, WRAP(T, U, x, +, y) >> 1)            \
  X(T, floored_difference, x > y ? WRAP(T, U, x, -, y) : 0)

#define WITH(T, constant, expression) { const T y = (T)(constant); mix_wide((T)(expression)); }

#define DEFINE(T, name, expression)                                                                \
  NOINLINE T name##_##T(T x, T y) { return expression; }                                           \
  NOINLINE void name##_##T##_in_memory(T *to, const T *from) {                                     \
    T x = *to, y = *from;                                                                          \
    *to = expression;                                                                              \
  }                                                                                                \
  NOINLINE void name##_##T##_by_constants(T x) {                                                   \
    WITH(T, 0, expression) WITH(T, 1, expression) WITH(T, -1, expression) WITH(T, 7, expression)   \
    WITH(T, 8, expression) WITH(T, -10, expression) WITH(T, 0x80, expression)                      \
    WITH(T, 0x80000000, expression)                                                                \
  }                                                                                                \
  static void check_##name##_##T(void) {                                                           \
    EACH(i, edges) {                                                                               \
      T x = WIDEN(T, i);                                                                           \
      name##_##T##_by_constants(x);                                                                \
      EACH(j, edges) {                                                                             \
        T cells[] = {1, x, WIDEN(T, j)};                                                           \
        mix_wide(name##_##T(x, cells[2]));                                                         \
        name##_##T##_in_memory(&cells[1], &cells[2]);                                              \
        mix_bytes(cells, sizeof cells);                                                            \
      }                                                                                            \
    }                                                                                              \
    report(#name " " #T);                                                                          \
  }

// Cycles through the ways of making a 128-bit edge. Narrower types see only the low half.
NOINLINE uint128_t wide_edge(size_t i) {
  uint64_t high[] = {0, (int64_t)edges[i] >> 63, edges[COUNT(edges) - 1 - i]};
  return (uint128_t)high[i % 3] << 64 | edges[i];
}
#define WIDEN(T, i) (T)wide_edge(i)

#define TYPES(X)                                                                                   \
  OPERATIONS(X, int8_t, uint8_t) OPERATIONS(X, uint8_t, uint8_t)                                   \
  OPERATIONS(X, int16_t, uint16_t) OPERATIONS(X, uint16_t, uint16_t)                               \
  OPERATIONS(X, int32_t, uint32_t) OPERATIONS(X, uint32_t, uint32_t)                               \
  OPERATIONS(X, int64_t, uint64_t) OPERATIONS(X, uint64_t, uint64_t)                               \
  OPERATIONS(X, int128_t, uint128_t) OPERATIONS(X, uint128_t, uint128_t)

TYPES(DEFINE)

#define CHECK(T, name, expression) check_##name##_##T();
int main(void) { TYPES(CHECK) }
