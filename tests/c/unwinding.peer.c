#include <stdio.h>

struct kept { long a, b, c, d, e, f; };
static volatile long source = 1000;

static inline void show(struct kept *k) {
  printf("cleanup: %ld %ld %ld %ld %ld %ld\n", k->a, k->b, k->c, k->d, k->e, k->f);
}

// The optimiser keeps the members in callee-saved registers across the call.
void run_with_cleanup(void (*body)(void (*)(void)), void (*innermost)(void)) {
  __attribute__((cleanup(show))) struct kept kept;
  kept.a = source++, kept.b = source++, kept.c = source++;
  kept.d = source++, kept.e = source++, kept.f = source++;
  body(innermost);
}
