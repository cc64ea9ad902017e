// A load that is merged into its user reads no more than its own bytes. Each operand here is the last
// thing before a page that cannot be read, or the first after one.

#include "check.h"

// It is a multiple of every machine's page.
#define PAGE 65536

int mprotect(void *, size_t, int);

static char room[4 * PAGE];

// Every read is made anew, so that it has one user.
#define BITS(T, value) ({ T result = (value); mix_bytes(&result, sizeof result); __asm__ volatile("" ::: "memory"); })
#define FLOAT_OPS(T, f)                                                                              \
  static NOINLINE void use_##T(T *p, T other) {                                                      \
    BITS(T, fabs##f(*p)), BITS(T, -*p), BITS(T, copysign##f(*p, other)), BITS(T, copysign##f(other, *p)); \
    BITS(T, other + *p), BITS(T, other * *p), BITS(T, other / *p), BITS(T, other < *p ? other : *p); \
    BITS(double, *p), BITS(float, *p), mix(*p), mix((int32_t)*p), mix(other == *p);                  \
  }
#define INTEGER_OPS(T)                                                                               \
  static NOINLINE void use_##T(T *p, T other) {                                                      \
    BITS(T, other + *p), BITS(T, other & *p), BITS(T, other * *p), BITS(T, other / *p), BITS(T, ~*p); \
    BITS(T, other << (*p & 3)), BITS(T, *p >> 1), BITS(T, other ? *p : 1), BITS(double, *p), BITS(float, *p); \
    mix(*p), mix(other < *p), mix(*p == 3), mix(__builtin_popcountll(*p)), mix(__builtin_ctzll(*p)); \
    mix(__atomic_fetch_add(p, 1, __ATOMIC_RELAXED)), *p ^= other;                                    \
  }

FLOAT_OPS(float, f)
FLOAT_OPS(double, )
INTEGER_OPS(int8_t)
INTEGER_OPS(uint8_t)
INTEGER_OPS(int16_t)
INTEGER_OPS(uint16_t)
INTEGER_OPS(int32_t)
INTEGER_OPS(uint32_t)
INTEGER_OPS(int64_t)

int main(void) {
  char *start = room + PAGE + -(uintptr_t)room % PAGE, *end = start + PAGE;
  SHOW(mprotect(start - PAGE, PAGE, 0) | mprotect(end, PAGE, 0));
#define TRY(T)                                                                                       \
  ((T *)end)[-1] = *(T *)start = 5;                                                                  \
  use_##T((T *)end - 1, opaque(7)), use_##T((T *)start, opaque(7)), report(#T);
  TRY(float) TRY(double) TRY(int8_t) TRY(uint8_t) TRY(int16_t) TRY(uint16_t) TRY(int32_t) TRY(uint32_t) TRY(int64_t)

  // So does a short copy, which becomes loads and stores.
  char copy[32] = {0};
#define COPY(n) memcpy(copy, end - n, n), mix_bytes(copy, n), memcpy(end - n, "0123456789abcdefghijklmnopqrstu", n);
  COPY(1) COPY(3) COPY(5) COPY(7) COPY(9) COPY(13) COPY(15) COPY(17) COPY(31) report("copies");
}
