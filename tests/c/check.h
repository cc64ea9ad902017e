// What the construct programs share. Each prints what it computes, and the test compares that with
// the output of clang's build, so no program may depend on undefined behaviour or on an address.

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef __int128 int128_t;
typedef unsigned __int128 uint128_t;

#define NOINLINE __attribute__((noinline))
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EACH(i, array) for (size_t i = 0; i < COUNT(array); i++)
#define SHOW(value) printf("%s = %lld\n", #value, (long long)(value))
#define SHOW_FLOAT(value) printf("%s = %a\n", #value, (double)(value))

// Values at which widths, signs and shift counts change behaviour. The optimiser cannot see them.
static const volatile uint64_t edges[] = {
    0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 63, 64, 100, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff,
    0x10000, 0x1000001, 0x7fffffff, 0x80000000, 0xffffffff, 0x100000000, 0x20000000000001,
    0x0123456789abcdef, 0xfedcba9876543210, 0x8000008000000001, INT64_MAX, INT64_MIN, -0x80000000ll,
    -0x8000, -0x80, -7, -2, -1,
};

static uint64_t digest;

// Adds a result to the digest that `report` prints.
static inline void mix(uint64_t value) {
  digest = (digest ^ value) * 0x9e3779b97f4a7c15 + 1;
  digest ^= digest >> 29;
}

static NOINLINE __attribute__((unused)) void mix_wide(uint128_t value) {
  mix(value);
  mix(value >> 64);
}

// Arithmetic leaves the bits of a NaN unspecified, so all count as one.
static inline void mix_float(double value) {
  uint64_t bits = 1;
  if (value == value) memcpy(&bits, &value, sizeof bits);
  mix(bits);
}

static inline void mix_bytes(const void *data, size_t size) {
  for (size_t i = 0; i < size; i++) mix(((const unsigned char *)data)[i]);
}

// Adds the bytes of a value of any type.
#define MIX(value)                                                                                 \
  do {                                                                                             \
    __auto_type result = (value);                                                                  \
    mix_bytes(&result, sizeof result);                                                             \
  } while (0)

static inline void report(const char *what) {
  printf("%s: %016llx\n", what, (unsigned long long)digest);
  digest = 0;
}

// A value that no optimiser can see through.
static inline long opaque(long value) {
  volatile long hidden = value;
  return hidden;
}

static inline bool is_aligned(const void *pointer, long alignment) {
  return opaque((long)pointer) % alignment == 0;
}
