// Float arithmetic, comparisons with NaNs, conversions to and from every integer, and _Complex.

#include "check.h"
#include <complex.h>
#include <float.h>

static const volatile double values[] = {
    0.0, -0.0, 0.1, 0.5, -0.5, -0.99, 1, -1, 1.5, 2.5, -2.5, 127.9, -128.9, 255.5, 32767.5, 65535.5,
    0x1p24 + 1, 0x1p31 - 1, -0x1p31, 0x1p31, 0x1p32 - 1, 0x1p52 - 0.5, 0x1p53, 0x1p63, -0x1p63,
    0x1.fffffffffffffp63, 1e30, FLT_MAX, FLT_MIN, 1e-42, DBL_MAX, DBL_MIN, 5e-324, INFINITY, -INFINITY, NAN,
};

#define COMPARE(condition)                                                                         \
  mix(condition), mix(!(condition)), mix_float(condition ? x : y), mix(condition ? 3 : n);         \
  if (condition) opaque(n++);

#define CONVERT(I, low, high) if (x > low && x < high) mix((I)x)

#define DEFINE(T, f)                                                                               \
  NOINLINE void arithmetic_##T(T x, T y) {                                                         \
    mix_float(x + y), mix_float(x - y), mix_float(x * y), mix_float(x / y), mix_float(-x);         \
    mix_float(x + 0), mix_float(0 - x), mix_float(x * 0), mix_float(x * 2), mix_float(x / 3);      \
    mix_float(x - x), mix_float(x / 4), mix_float((float)x), mix_float(x * 1 + y);                 \
  }                                                                                                \
  NOINLINE void library_##T(T x, T y) {                                                            \
    mix_float(fabs##f(x)), mix_float(copysign##f(x, y)), mix_float(sqrt##f(x));                    \
    mix_float(floor##f(x)), mix_float(ceil##f(x)), mix_float(trunc##f(x)), mix_float(rint##f(x));  \
    mix_float(round##f(x)), mix_float(nearbyint##f(x)), mix_float(fma##f(x, y, x));                \
    mix_float(fmod##f(x, y)), mix_float(pow##f(x, 2)), mix_float(ldexp##f(x, 3));                  \
    if (x != 0 || y != 0) mix_float(fmin##f(x, y)), mix_float(fmax##f(x, y));                      \
    mix(isnan(x)), mix(!!isinf(x)), mix(!!isfinite(x)), mix(!!isnormal(x)), mix(!!signbit(x));     \
    mix(fpclassify(y));                                                                            \
  }                                                                                                \
  NOINLINE void comparisons_##T(T x, T y) {                                                        \
    long n = opaque(0);                                                                            \
    COMPARE(x == y) COMPARE(x != y) COMPARE(x < y) COMPARE(x <= y) COMPARE(x > y) COMPARE(x >= y)  \
    COMPARE(!(x < y)) COMPARE(!(x >= y)) COMPARE(isunordered(x, y)) COMPARE(islessgreater(x, y))   \
    COMPARE(!islessgreater(x, y)) COMPARE(x == 0) COMPARE(x > 1) COMPARE(x == x)                   \
    mix(n);                                                                                        \
  }                                                                                                \
  NOINLINE void to_integers_##T(T x, T y) {                                                        \
    CONVERT(int8_t, -129, 128); CONVERT(uint8_t, -1, 256); CONVERT(int16_t, -32769, 32768);        \
    CONVERT(uint16_t, -1, 65536); CONVERT(int32_t, -0x1p31 - 1, 0x1p31);                           \
    CONVERT(uint32_t, -1, 0x1p32); CONVERT(int64_t, -0x1.0000000000001p63, 0x1p63);                \
    CONVERT(uint64_t, -1, 0x1p64);                                                                 \
    mix((bool)y);                                                                                  \
  }                                                                                                \
  NOINLINE void from_integers_##T(uint64_t n) {                                                    \
    mix_float((T)(int8_t)n), mix_float((T)(uint8_t)n), mix_float((T)(int16_t)n);                   \
    mix_float((T)(uint16_t)n), mix_float((T)(int32_t)n), mix_float((T)(uint32_t)n);                \
    mix_float((T)(int64_t)n), mix_float((T)n), mix_float((T)(n > 5));                              \
  }                                                                                                \
  NOINLINE T complex combine_##T(T complex a, T complex b) { return a * b + conj##f(a) / b; }      \
  NOINLINE void complex_##T(T x, T y) {                                                            \
    if (!(fabs(x) < 1000 && fabs(y) < 1000)) return;                                               \
    T complex z = combine_##T(__builtin_complex((T)(int)x, (T)2), __builtin_complex((T)(int)y, (T)1)); \
    mix_float(creal(z)), mix_float(cimag(z));                                                      \
  }

DEFINE(float, f)
DEFINE(double, )

// More floats are live across the call than any machine keeps in registers.
NOINLINE double crowded(const volatile double *v) {
  double a = v[2], b = v[3], c = v[4], d = v[5], e = v[6], f = v[7], g = v[8], h = v[9], i = v[10];
  float j = v[11], k = v[12], l = v[13], m = v[14], n = v[15], o = v[16], p = v[17], q = v[18];
  for (int round = 0; round < 5; round++) {
    double first = a + cbrt(q);
    a = b, b = c, c = d, d = e, e = f, f = g, g = h, h = i, i = j;
    j = k, k = l, l = m, m = n, n = o, o = p, p = q, q = first;
  }
  return a - b + c - d + e - f + g - h + i - j + k - l + m - n + o - p + q;
}

int main(void) {
#define FOR_PAIRS(function) EACH(i, values) EACH(j, values) function(values[i], values[j]); report(#function);
#define CHECK(T)                                                                                   \
  FOR_PAIRS(arithmetic_##T) FOR_PAIRS(library_##T) FOR_PAIRS(comparisons_##T)                      \
  FOR_PAIRS(to_integers_##T) FOR_PAIRS(complex_##T)                                                \
  EACH(i, edges) from_integers_##T(edges[i]);                                                      \
  report("from_integers_" #T);
  CHECK(float)
  CHECK(double)
  SHOW_FLOAT(crowded(values));
}
