// Functions that take and return structs of many shapes. Planish and the system's compiler each
// build them, under different prefixes, and each side calls the other's.

#include "check.h"
#include <stdarg.h>

// A shape's name, the scalars in it, and its members.
#define SHAPES(X)                                                                                  \
  X(one_byte, F(a), char a;)                                                                       \
  X(three_bytes, F(a[0]) F(a[1]) F(a[2]), char a[3];)                                              \
  X(six_bytes, F(a) F(b) F(c), short a, b, c;)                                                     \
  X(seven_bytes, F(a[0]) F(a[4]) F(a[6]), char a[7];)                                              \
  X(eleven_bytes, F(a[0]) F(a[7]) F(a[8]) F(a[10]), char a[11];)                                   \
  X(three_ints, F(a) F(b) F(c), int a, b, c;)                                                      \
  X(two_longs, F(a) F(b), long a, b;)                                                              \
  X(one_float, F(a), float a;)                                                                     \
  X(two_floats, F(a) F(b), float a, b;)                                                            \
  X(three_floats, F(a) F(b) F(c), float a, b, c;)                                                  \
  X(four_floats, F(a[0]) F(a[1]) F(a[2]) F(a[3]), float a[4];)                                     \
  X(two_doubles, F(a) F(b), double a, b;)                                                          \
  X(four_doubles, F(a) F(b) F(c) F(d), double a, b, c, d;)                                         \
  X(int_and_float, F(a) F(b), int a; float b;)                                                     \
  X(long_and_double, F(a) F(b), long a; double b;)                                                 \
  X(double_and_char, F(a) F(b), double a; char b;)                                                 \
  X(floats_and_int, F(a) F(b) F(c), float a, b; int c;)                                            \
  X(either, F(a) F(c), union { double a; long b; }; float c;)                                      \
  X(one_wide, F(a), int128_t a;)                                                                   \
  X(unaligned, F(a) F(b), char a; long b __attribute__((packed));)                                 \
  X(seventeen_bytes, F(a[0]) F(a[15]) F(a[16]), char a[17];)                                       \
  X(over_aligned, F(a) F(b), _Alignas(32) long a; long b;)                                         \
  X(large, F(a[0]) F(a[101]) F(a[199]) F(b), long a[200]; char b;)

#define JOIN(a, b) JOIN_NOW(a, b)
#define JOIN_NOW(a, b) a##b
#define OURS(name) JOIN(OUR_PREFIX, name)
#define THEIRS(name) JOIN(THEIR_PREFIX, name)

#define F(scalar) seed = seed * 3 + (long)s->scalar, s->scalar = seed % 101;
#define DEFINE(S, scalars, ...)                                                                    \
  typedef struct { __VA_ARGS__ } S;                                                                \
  /* Reads every scalar into the result, and changes it. */                                        \
  static long stir_##S(S *s, long seed) { scalars return seed; }                                   \
  S THEIRS(alone_##S)(S);                                                                          \
  S OURS(alone_##S)(S s) { return stir_##S(&s, 1), s; }                                            \
  /* The registers of each class run out partway through the structs. */                           \
  S THEIRS(crowded_##S)(int, long, long, double, double, double, double, float, S, S, S, char, float); \
  S OURS(crowded_##S)(int a, long b, long c, double d, double e, double f, double g, float h,      \
                      S s, S t, S u, char i, float j) {                                            \
    long seed = a + 2 * b + 3 * c + (long)(d + 2 * e + 4 * f + 8 * g + 16 * h + 32 * j) + 5 * i;   \
    return stir_##S(&u, stir_##S(&t, stir_##S(&s, seed))), u;                                      \
  }                                                                                                \
  long THEIRS(variadic_##S)(int, ...);                                                             \
  long OURS(variadic_##S)(int count, ...) {                                                        \
    va_list list;                                                                                  \
    va_start(list, count);                                                                         \
    long seed = 0;                                                                                 \
    while (count--) {                                                                              \
      S s = va_arg(list, S);                                                                       \
      seed = stir_##S(&s, seed) + va_arg(list, int);                                               \
    }                                                                                              \
    va_end(list);                                                                                  \
    return seed;                                                                                   \
  }                                                                                                \
  static void check_##S(void) {                                                                    \
    S s = {0}, t = {0};                                                                            \
    stir_##S(&s, 7), stir_##S(&t, 11);                                                             \
    S u = THEIRS(alone_##S)(s);                                                                    \
    S v = THEIRS(crowded_##S)(1, 2, 3, 4, 5, 6, 7, 8, s, t, u, 9, 10);                             \
    long sum = THEIRS(variadic_##S)(5, s, 1, t, 2, u, 3, v, 4, s, 5);                              \
    printf(#S ": %ld %ld %ld %ld\n", stir_##S(&s, 0), stir_##S(&u, 0), stir_##S(&v, 0), sum);      \
  }
SHAPES(DEFINE)

// On x86-64 this finds one register left. Clang then breaks the ABI, and is the peer for macOS.
#if defined __MACH__ && defined __x86_64__
typedef int64_t sixth;
#else
typedef int128_t sixth;
#endif

// Narrow values, extended or not, in registers and on the stack.
#define SCALARS                                                                                    \
  signed char a, unsigned char b, short c, unsigned short d, bool e, sixth f, signed char g,       \
  unsigned short h, bool i, int128_t j, unsigned k
short THEIRS(scalars)(SCALARS);
short OURS(scalars)(SCALARS) {
  digest = 0;
  mix(a), mix(b), mix(c), mix(d), mix(e), mix_wide(f), mix(g), mix(h), mix(i), mix_wide(j), mix(k);
  return digest;
}

#define FLOATS float a, double b, float c, double d, float e, double f, float g, double h, float i, double j, float k
float THEIRS(floats)(FLOATS);
float OURS(floats)(FLOATS) { return a / b + c / d + e / f + g / h + i / j + k; }

// Takes an int, a double, a string or an __int128 for each letter, and then all of them again.
void THEIRS(from_list)(const char *, va_list);
void OURS(from_list)(const char *kinds, va_list list) {
  for (; *kinds; kinds++) {
    if (*kinds == 'i') printf(" %d", va_arg(list, int));
    if (*kinds == 'd') printf(" %g", va_arg(list, double));
    if (*kinds == 's') printf(" %s", va_arg(list, char *));
    if (*kinds == 'w') printf(" %ld", (long)(va_arg(list, int128_t) >> 60));
  }
  puts("");
}

void THEIRS(mixed)(double, const char *, ...);
void OURS(mixed)(double named, const char *kinds, ...) {
  va_list list, copy;
  va_start(list, kinds);
  va_copy(copy, list);
  printf("%g", named);
  OURS(from_list)(kinds, list), THEIRS(from_list)(kinds, copy);
  va_end(list), va_end(copy);
}

// The named parameters use up the registers, and some of the stack.
void THEIRS(late)(long, long, long, long, long, long, long, long, FLOATS, const char *, ...);
void OURS(late)(long m, long n, long o, long p, long q, long r, long s, long t, FLOATS, const char *format, ...) {
  va_list list;
  va_start(list, format);
  printf("%ld %g ", m + n + o + p + q + r + s * t, a + b + c + d + e + f + g + h + i * j * k);
  vprintf(format, list);
  va_end(list);
}

void OURS(check)(void) {
#define CHECK(S, ...) check_##S();
  SHAPES(CHECK)
  long sum = 0;
  EACH(i, edges) {
    uint64_t n = edges[i];
    sum += THEIRS(scalars)(n, n, n, n, n, (uint128_t)n << 33, n, n, n, -(int128_t)n, n);
  }
  SHOW(sum);
  SHOW_FLOAT(THEIRS(floats)(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
  THEIRS(mixed)(0.5, "");
  THEIRS(mixed)(1.5, "wis", (int128_t)3 << 64, (char)4, "five");
  THEIRS(mixed)(2.5, "ididididididdddiws", 1, 2.f, 3, 4., 5, 6., 7, 8., 9, 10., 11, 12., 13., 14., 15., 16,
                (int128_t)17 << 62, "last");
  THEIRS(late)(1, 2, 3, 4, 5, 6, 7, 8, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, "%d %g %s\n", 12, 13.5, "end");
}
