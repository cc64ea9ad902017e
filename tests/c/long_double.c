// `long double`, and `__float128` where both compilers have it beside that. The type differs from one
// machine to the next, so each machine's own compiler is the judge.

#ifndef REAL

#include "check.h"
#include "long_double.h"
#include <complex.h>
#include <float.h>
#include <stdarg.h>

#define REAL long double
#define NAMED(name) name##_long
#define MATH(name) __builtin_##name##l
#define HELD (LDBL_MANT_DIG == 64 ? 10 : sizeof(long double))
#include "long_double.c"

#if defined __x86_64__ && defined __linux__
#define REAL __float128
#define NAMED(name) name##_quad
#define MATH(name) name##f128
#define HELD 16
REAL sqrtf128(REAL), floorf128(REAL), ceilf128(REAL), truncf128(REAL), roundf128(REAL),
    fabsf128(REAL), copysignf128(REAL, REAL), fmodf128(REAL, REAL), fmaf128(REAL, REAL, REAL);
#include "long_double.c"
#else
static void all_quad(void) {}
#endif

NOINLINE long double own_many(MANY) { return SUM_OF_MANY; }
NOINLINE struct one own_one(int n, struct one x) { return (struct one){x.a * n}; }
NOINLINE struct two own_two(double n, struct two x) { return (struct two){x.b * n, x.a}; }
NOINLINE struct tagged own_tagged(int n, struct tagged x) { return (struct tagged){x.tag + n, -x.a}; }
NOINLINE long double complex own_complex(int n, long double complex z) { return n * conjl(z); }

static void calls(void) {
  long double third = 1.0L / opaque(3);
  long double complex z = peer_complex(2, third + 2 * I);
  mix_long(peer_many(MANY_ARGUMENTS(third)));
  mix_long(peer_one(3, (struct one){third}).a);
  struct two two = peer_two(1.5, (struct two){third, 7});
  struct tagged tagged = peer_tagged(4, (struct tagged){1, third});
  mix_long(two.a), mix_long(two.b), mix(tagged.tag), mix_long(tagged.a);
  mix_long(creall(z)), mix_long(cimagl(z));
  mix_long(peer_sum(12, 1, third, 2.5, 2, third, 3.5, 3, third, 4.5, 4, third, 5.5, 5, third, 6.5, 6,
                    third, 7.5, 7, third, 8.5, 8, third, 9.5, 9, third, 1.5, 1, third, 2.5, 2, third,
                    3.5, 3, third, 4.5));
  mix_long(peer_calls_back(third));
  // A result that nothing reads must still leave the x87's stack.
  for (int i = 0; i < 20; i++) peer_complex(i, z), peer_one(i, (struct one){third});
  mix_long(third * third);
  report("calls");
}

int main(void) {
  all_long();
  all_quad();
  calls();
  // Programs for arm64 macOS are run on the C library of Linux, whose `long double` is wider.
  if (LDBL_MANT_DIG > DBL_MANT_DIG) printf("%.17Lg\n", 1.0L / opaque(7));
}

#else

static volatile REAL NAMED(numbers)[] = {
    0.0L, -0.0L, 1, -1, 0.5L, -2.5L, 3.5L, 0.1L, 1e10L, -1e-10L, 255, 0x1p31L, 0x1p63L - 1,
    -0x1p63L, 0x1p64L - 1, 0x1.8p100L, 1e300L, 1e-280L, INFINITY, -INFINITY, NAN,
};

// The smaller part of a double-double may be either zero.
static NOINLINE void NAMED(mix)(REAL x) {
  if (x != x) return mix(1);
  if (LDBL_MANT_DIG != 106) return mix_bytes(&x, HELD);
  mix_float(x), mix_float(x - (double)x + 0.0);
}

static NOINLINE REAL NAMED(sum)(int count, ...) {
  va_list list;
  va_start(list, count);
  REAL total = 0;
  while (count--) total = total * va_arg(list, int), total += va_arg(list, REAL);
  va_end(list);
  return total;
}

static void NAMED(all)(void) {
  EACH(i, NAMED(numbers)) EACH(j, NAMED(numbers)) {
    REAL x = NAMED(numbers)[i], y = NAMED(numbers)[j];
    NAMED(mix)(x + y), NAMED(mix)(x - y), NAMED(mix)(x * y), NAMED(mix)(x / y);
    NAMED(mix)(MATH(copysign)(x, y)), NAMED(mix)(x < y ? x : y);
    mix(x == y), mix(x != y), mix(x < y), mix(x <= y), mix(x > y), mix(isunordered(x, y));
    if (i % 4 == 0) NAMED(mix)(MATH(fmod)(x, y)), NAMED(mix)(MATH(fma)(x, y, x));
  }
  report("arithmetic");

  EACH(i, NAMED(numbers)) {
    REAL x = NAMED(numbers)[i];
    NAMED(mix)(-x), NAMED(mix)(MATH(fabs)(x)), NAMED(mix)(MATH(sqrt)(x)), NAMED(mix)(MATH(round)(x));
    NAMED(mix)(MATH(floor)(x)), NAMED(mix)(MATH(ceil)(x)), NAMED(mix)(MATH(trunc)(x));
    mix(!!__builtin_isinf(x)), mix(!!__builtin_isnormal(x)), mix(!!__builtin_signbit(x));
    mix_float(x), mix_float((float)x), mix_float((long double)x);
    if (x >= -0x1p31L && x < 0x1p31L) mix((int32_t)x);
    if (x > -1 && x < 256) mix((uint8_t)x);
    if (x >= -0x1p63L && x < 0x1p63L) mix((int64_t)x);
    if (x > -1 && x < 0x1p64L) mix((uint64_t)x);
    if (x > -0x1p120L && x < 0x1p120L) mix_wide((int128_t)x), mix_wide((uint128_t)MATH(fabs)(x));
  }
  report("functions");

  EACH(i, edges) {
    uint64_t n = edges[i];
    NAMED(mix)(n), NAMED(mix)((int64_t)n), NAMED(mix)((uint32_t)n), NAMED(mix)((int8_t)n);
    NAMED(mix)((float)n), NAMED(mix)((double)n), NAMED(mix)((uint128_t)n << 40);
    NAMED(mix)(-((int128_t)n << 30));
  }
  report("conversions");

  // clang 14's `va_arg` looks for a `__float128` in the wrong place. `tests/abi` passes those.
  if (!__builtin_types_compatible_p(REAL, long double)) return;
  REAL x = NAMED(numbers)[7];
  NAMED(mix)(NAMED(sum)(10, 1, x, 2, -x, 3, x, 4, x, 5, x, 6, -x, 7, x, 8, x, 9, x, 2, x));
  report("unnamed");
}

#undef REAL
#undef NAMED
#undef MATH
#undef HELD
#endif
