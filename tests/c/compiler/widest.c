// Atomics of 128 bits, and arithmetic on more than that.

#include <stdio.h>

static __int128 cell;

static int high(__int128 x) { return x >> 64; }

static void atomics(void) {
  const __int128 one = (__int128)1 << 64;
  __atomic_store_n(&cell, 2 * one - 1, __ATOMIC_RELEASE);
  __atomic_fetch_add(&cell, 1, __ATOMIC_RELAXED);
  printf("%d ", high(__atomic_exchange_n(&cell, 5 * one, __ATOMIC_ACQ_REL)));
  printf("%d ", high(__atomic_fetch_max(&cell, 6 * one, __ATOMIC_SEQ_CST)));
  __int128 expected = 0;
  for (int attempt = 0; attempt < 2; attempt++) {
    printf("%d ", __atomic_compare_exchange_n(&cell, &expected, 7 * one, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
  }
  printf("%d\n", high(__atomic_load_n(&cell, __ATOMIC_ACQUIRE)));
}

// Clang has such integers only on some machines.
#if __BITINT_MAXWIDTH__ > 128
typedef unsigned _BitInt(200) Wide;

static void print(Wide x) {
  if (x > 9) print(x / 10);
  putchar('0' + x % 10);
}

static void arithmetic(void) {
  volatile Wide x = 1;
  for (int i = 0; i < 100; i++) x *= 3;
  Wide root = (Wide)7e23;
  for (int i = 0; i < 9; i++) root = (root + x / root) / 2;
  print(root);
  printf(" %d %d %.2e\n", (int)(x % root), 200 - __builtin_clzg(x), -(double)(-(_BitInt(200))x));
}
#else
static void arithmetic(void) {}
#endif

int main(void) {
  atomics();
  arithmetic();
}
