// Variable-length arrays, alloca, over-aligned and huge frames, and their combinations with stack
// arguments.

#include "check.h"
#include <stdarg.h>

#undef alloca
#define alloca __builtin_alloca

NOINLINE void fill(void *memory, size_t size, long alignment) {
  mix(is_aligned(memory, alignment));
  for (size_t i = 0; i < size; i++) ((char *)memory)[i] = i * 7 + size;
}

NOINLINE long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k) {
  _Alignas(16) signed char probe[16];
  fill(probe, sizeof probe, 16);
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k;
}

// Without freeing at the end of each round, this would need gigabytes.
NOINLINE void array_in_loop(int n) {
  for (int round = 0; round < 50000; round++) {
    signed char array[n + round % 5];
    fill(array, 9, 1);
    array[n - 1] = round;
    if (round % 3) continue;
    mix(array[8] + array[n - 1] + sizeof array);
  }
}

NOINLINE void matrix(int rows, int columns) {
  double cells[rows][columns];
  for (int i = 0; i < rows; i++) {
    int scratch[i + 1];
    fill(scratch, sizeof scratch, 4);
    for (int j = 0; j < columns; j++) cells[i][j] = many(i, j, 1, 2, 3, 4, 5, 6, 7, 8, scratch[i]);
  }
  mix_bytes(cells, sizeof cells);
}

NOINLINE void chain(int n) {
  struct link { struct link *next; int size; signed char bytes[]; } *head = NULL;
  for (int size = 0; size < n; size++) {
    struct link *link = alloca(sizeof *link + size);
    mix(is_aligned(link, 16));
    link->next = head, link->size = size, head = link;
    fill(link->bytes, size, 1);
    mix(many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, size));
    fill(alloca(24), 24, 16);
  }
  for (; head; head = head->next) mix_bytes(head->bytes, head->size);
}

NOINLINE void over_aligned(int depth) {
  _Alignas(64) signed char line[65];
  signed char odd[3];
  _Alignas(4096) signed char page[10];
  fill(line, 65, 64), fill(odd, 3, 1), fill(page, 10, 4096);
  if (depth) over_aligned(depth - 1);
  mix_bytes(line, 65), mix_bytes(odd, 3), mix_bytes(page, 10);
}

NOINLINE void everything(long a, long b, long c, long d, long e, long f, long g, long h, long n, ...) {
  _Alignas(128) signed char fixed[200];
  _Alignas(256) signed char variable[n];
  signed char *taken = __builtin_alloca_with_align(n, 512);
  va_list list;
  va_start(list, n);
  fill(fixed, 200, 128), fill(variable, n, 256), fill(taken, n, 64);
  mix(many(a, b, c, d, e, f, g, h, n, va_arg(list, long), fixed[199]));
  mix_float(va_arg(list, double));
  va_end(list);
  mix_bytes(fixed, 200), mix_bytes(variable, n), mix_bytes(taken, n);
}

#define SIZED(size)                                                                                \
  NOINLINE void frame_of_##size(long a, long b, long c, long d, long e, long f, long g, long h, long i) { \
    signed char before[5], array[size], after[5];                                                  \
    fill(before, 5, 1), fill(array, size, 1), fill(after, 5, 1);                                   \
    mix(many(a, b, c, d, e, f, g, h, i, array[0], array[size - 1]) + before[4] + after[0]);        \
  }
#define SIZES(X) X(100) X(4080) X(4096) X(9000) X(40000) X(3000000)
SIZES(SIZED)

// A leaf may keep data below the stack pointer only as far as the convention allows.
NOINLINE int leaf(int n) {
  volatile int small[20], large[300];
  EACH(i, large) large[i] = i * n, small[i % 20] = i;
  return large[n] + small[n];
}

struct big { long words[600]; };

NOINLINE long changes_its_copy(struct big big, int depth) {
  big.words[depth] += 1000;
  return depth ? changes_its_copy(big, depth - 1) + big.words[depth - 1] : big.words[1] + big.words[599];
}

int main(void) {
#define CHECK(call) call, report(#call);
  CHECK(array_in_loop(opaque(100000)))
  CHECK(matrix(opaque(7), opaque(5)))
  CHECK(chain(opaque(40)))
  CHECK(over_aligned(opaque(3)))
  CHECK(everything(1, 2, 3, 4, 5, 6, 7, 8, opaque(33), 10l, 11.5))
  CHECK(everything(1, 2, 3, 4, 5, 6, 7, 8, opaque(70001), 12l, 13.5))
#define CHECK_SIZED(size) CHECK(frame_of_##size(1, 2, 3, 4, 5, 6, 7, 8, opaque(9)))
  SIZES(CHECK_SIZED)
  SHOW(leaf(opaque(13)));
  struct big big;
  EACH(i, big.words) big.words[i] = i;
  SHOW(changes_its_copy(big, opaque(4))), SHOW(big.words[4]);
}
