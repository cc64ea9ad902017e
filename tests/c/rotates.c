// The ways that C spells a rotate. Each function named `rotate_*` must become one rotate
// instruction; those named `other_*` only look like rotates.

#include "check.h"

// Each idiom is checked on the counts from `low` up to but not including `high`.
#define CONSTANT(X, T, w)                                                                          \
  X(rotate_or, T, int, 0, 1, x << 3 | x >> (w - 3))                                                \
  X(rotate_xor, T, int, 0, 1, x >> 1 ^ x << (w - 1))                                               \
  X(rotate_add, T, int, 0, 1, (x << 5) + (x >> (w - 5)))                                           \
  X(rotate_nested, T, int, 0, 1, (T)(x << 1 | x >> (w - 1)) << 2 | (T)(x << 1 | x >> (w - 1)) >> (w - 2)) \
  X(other_gap, T, int, 0, 1, x << 3 | x >> (w - 2))

#define MASKED(X, T, N, w)                                                                         \
  X(rotate_left_negated, T, N, 0, 200, x << (n & (w - 1)) | x >> (-n & (w - 1)))                   \
  X(rotate_right_negated, T, N, 0, 200, x >> (n & (w - 1)) | x << (-n & (w - 1)))                  \
  X(rotate_left_masked, T, N, 0, 200, x >> ((w - n) & (w - 1)) | x << (n & (w - 1)))               \
  X(rotate_right_masked, T, N, 0, 200, x << ((w - n) & (w - 1)) | x >> (n & (w - 1)))              \
  X(rotate_mask_first, T, N, 0, 200, (n &= w - 1, x << n | x >> (-n & (w - 1))))                   \
  X(rotate_builtin, T, N, 0, 200, __builtin_rotateright##w(x, n))                                  \
  X(other_xor, T, N, 0, 200, x << (n & (w - 1)) ^ x >> (-n & (w - 1)))                             \
  X(other_add, T, N, 0, 200, (x << (n & (w - 1))) + (x >> (-n & (w - 1))))                         \
  X(other_short_mask, T, N, 0, 200, x << (n & (w / 2 - 1)) | x >> (-n & (w / 2 - 1)))

#define UNMASKED(X, T, N, w)                                                                       \
  X(rotate_left, T, N, 1, w, x << n | x >> (w - n))                                                \
  X(rotate_right, T, N, 1, w, x >> n | x << (w - n))                                               \
  X(rotate_half_masked, T, N, 0, w, x << n | x >> (-n & (w - 1)))                                  \
  X(rotate_mask_then_subtract, T, N, 1, w, (n &= w - 1, x << n | x >> (w - n)))

// Promotion makes these shift the sign in, or shift by more than the narrow width.
#define PROMOTED(X, T, S, w)                                                                       \
  X(other_signed, T, int, 0, 1, x << 3 | (S)x >> (w - 3))                                          \
  X(other_unmasked, T, int, 0, w + 1, (unsigned)x << n | x >> (w - n))                                       \
  X(other_wide_mask, T, int, 0, 200, (unsigned)x << (n & 31) | x >> (-n & 31))

#define COUNT_TYPES(KIND, X, T, w) KIND(X, T, int, w) KIND(X, T, unsigned, w) KIND(X, T, uint8_t, w) KIND(X, T, uint64_t, w)
#define ANY_WIDTH(X, T, w) CONSTANT(X, T, w) COUNT_TYPES(MASKED, X, T, w)
#define IDIOMS(X)                                                                                  \
  ANY_WIDTH(X, uint8_t, 8) PROMOTED(X, uint8_t, int8_t, 8)                                         \
  ANY_WIDTH(X, uint16_t, 16) PROMOTED(X, uint16_t, int16_t, 16)                                    \
  ANY_WIDTH(X, uint32_t, 32) COUNT_TYPES(UNMASKED, X, uint32_t, 32)                                \
  ANY_WIDTH(X, uint64_t, 64) COUNT_TYPES(UNMASKED, X, uint64_t, 64)

#define DEFINE(name, T, N, low, high, expression) NOINLINE T name##_##T##_by_##N(T x, N n) { return expression; }
IDIOMS(DEFINE)

int main(void) {
#define CHECK(name, T, N, low, high, expression)                                                   \
  EACH(i, edges) for (int n = low; n < high; n++) mix(name##_##T##_by_##N(edges[i], n));           \
  report(#name " " #T " by " #N);
  IDIOMS(CHECK)
}
