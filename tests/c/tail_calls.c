// `musttail`: chains of calls that would overflow the stack if each kept a frame, with arguments that
// change places between registers and the stack.

#include "check.h"

#define MUST __attribute__((musttail))
#define MANY long n, long a, int b, long c, char d, long e, long f, long g, short h, long i, double x, float y

enum { DEPTH = 1000000 };

// For ppc64le, clang takes only a callee that it has seen defined, and that is hidden but not static.
#define CALLEE NOINLINE __attribute__((visibility("hidden")))

CALLEE double rotate(MANY);

// There, the TOC also rules out a tail call through a pointer.
#ifdef __powerpc64__
#define next rotate
#else
static double (*volatile next)(MANY) = rotate;
#endif

CALLEE double rotate(MANY) {
  if (n == 0) return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + x / y;
  if (n % 2) MUST return rotate(n - 1, i, a, b, c, d, e, f, g, h, y, x);
  volatile char frame[100];
  frame[n % 100] = 1;
  MUST return next(n - 1, a ^ frame[n % 100], b, c, d, e, f, i, h, g, x, y);
}

CALLEE double first(MANY) { MUST return rotate(n, b, a, d, c, f, e, h, g, i + 1, -x, y); }

CALLEE int128_t sum(double step, long n, long total) {
  if (n == 0) return (int128_t)total << 60;
  MUST return sum(step, n - 1, total + step);
}

typedef struct { long words[5]; } Large;

CALLEE Large fill(long n, long seed) {
  if (n == 0) return (Large){{seed, 2, 3, 4, -seed}};
  MUST return fill(n - 1, seed + n);
}

int main(void) {
  SHOW_FLOAT(first(opaque(DEPTH), 1, 2, 3, 4, 5, 6, 7, 8, 9, 0.5, 4));
  mix_wide(sum(opaque(3), opaque(DEPTH), 0));
  Large large = fill(opaque(DEPTH), 0);
  mix_bytes(&large, sizeof large);
  report("results");
}
