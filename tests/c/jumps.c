// Computed goto, irreducible loops, values that swap round a loop, and function pointers.

#include "check.h"

enum { PUSH, ADD, MULTIPLY, DUPLICATE, SWAP, COUNT_DOWN, HALT };
static const signed char program[] = {PUSH, 1, PUSH, 2, DUPLICATE, ADD, SWAP, PUSH, 3, MULTIPLY, COUNT_DOWN, -8, ADD, HALT};

#define HANDLERS(next)                                                                             \
  long stack[8], *top = stack, kept;                                                               \
  double steps = 0;                                                                                \
  next;                                                                                            \
  push: *++top = *pc++, steps += 1; next;                                                          \
  add: top--, *top += top[1], steps += 0.5; next;                                                  \
  multiply: top--, *top *= opaque(top[1]); next;                                                   \
  duplicate: top[1] = *top, top++; next;                                                           \
  swap: kept = *top, *top = top[-1], top[-1] = kept; next;                                         \
  count_down: pc += --rounds ? *pc + 1 : 1; next;                                                  \
  halt: return *top + (long)steps;

NOINLINE long by_address(const signed char *pc, int rounds) {
  static void *const labels[] = {&&push, &&add, &&multiply, &&duplicate, &&swap, &&count_down, &&halt};
  HANDLERS(goto *labels[*pc++])
}

NOINLINE long by_difference(const signed char *pc, int rounds) {
  static const int distances[] = {
      0, &&add - &&push, &&multiply - &&push, &&duplicate - &&push, &&swap - &&push,
      &&count_down - &&push, &&halt - &&push,
  };
  HANDLERS(goto *(&&push + distances[*pc++]))
}

// Labels as values in variables, and labels that plain jumps reach too.
NOINLINE int by_variable(int n) {
  void *next = n & 1 ? &&odd : &&even;
  int steps = 0;
  if (n > 20) goto even;
  goto *next;
odd:
  n = 3 * n + 1, steps++;
even:
  n /= 2, steps++;
  next = n <= 1 ? &&done : n & 1 ? &&odd : &&even;
  goto *next;
done:
  return steps;
}

NOINLINE unsigned irreducible(unsigned n) {
  unsigned a = 1, b = 2;
  if (n & 1) goto second;
first:
  a += b * n;
  if (a % 3 == 0) goto third;
second:
  b ^= a + 5;
  if (n-- % 4 == 0) goto third;
  goto first;
third:
  if (n-- - 1 < 100) goto second;
  return a * 31 + b;
}

NOINLINE void permuting(int rounds) {
  long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, k = 11, l = 12, m = 13,
       n = 14, o = 15, p = 16, q = 17, before = 0;
  while (rounds--) {
    long first = a;
    before = q;
    if (rounds % 3) a = b, b = c, c = d, d = e, e = f, f = g, g = h, h = i, i = first;
    else a = j, j = k, k = l, l = m, m = n, n = o, o = p, p = q, q = first + opaque(rounds);
  }
  long all[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, before};
  mix_bytes(all, sizeof all);
}

typedef int operation(int, int);
static int subtract(int x, int y) { return x - y; }
static int larger(int x, int y) { return x > y ? x : y; }
static inline __attribute__((always_inline)) int twice(operation *f, int x) { return f(f(x, 3), 4); }
operation *operations[] = {subtract, larger};
NOINLINE operation *choose(int n) { return n < 0 ? subtract : operations[n]; }
static int descending(const void *x, const void *y) { return *(const int *)y - *(const int *)x; }

int main(void) {
  SHOW(by_address(program, opaque(9))), SHOW(by_difference(program, opaque(12)));
  for (int n = 0; n < 30; n++) mix(by_variable(n)), mix(irreducible(n)), permuting(n);
  report("loops");
  for (int n = -1; n < opaque(2); n++) SHOW(twice(choose(n), 2)), SHOW(choose(n) == subtract);
  int numbers[] = {3, 9, -1, 4};
  qsort(numbers, COUNT(numbers), sizeof *numbers, descending);
  int (*volatile print)(const char *, ...) = printf;
  print("%d %d %g\n", numbers[0], numbers[3], 2.5);
}
