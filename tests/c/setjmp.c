// Values that do not change after setjmp survive a longjmp, though the path that jumps no longer
// needs them and is short of registers and spill slots.

#include "check.h"
#include <setjmp.h>
#include <signal.h>

static jmp_buf outer;

#define TWELVE(X) X(a) X(b) X(c) X(d) X(e) X(f) X(g) X(h) X(i) X(j) X(k) X(l)
#define MAKE(name) long name = opaque(seed++); double name##_real = opaque(seed++) / 4.;
#define USE(name) mix(name), mix_float(name##_real);

NOINLINE void throw_from(int depth, jmp_buf target, int code) {
  long seed = depth;
  TWELVE(MAKE)
  if (depth == 0) longjmp(target, code);
  if (depth > 0) throw_from(depth - 1, target, code);
  TWELVE(USE)
}

NOINLINE void survivors(long start) {
  long seed = start;
  TWELVE(MAKE)
  if (setjmp(outer)) {
    TWELVE(USE)
    mix(start);
  } else {
    long seed = 1000;
    TWELVE(MAKE)
    throw_from(-1, outer, 0);
    TWELVE(USE)
    throw_from(3, outer, 1);
    TWELVE(USE)
  }
}

NOINLINE void retries(int limit) {
  volatile int attempts = 0;
  for (int round = 0; round < 3; round++) {
    jmp_buf inner;
    int doubled = opaque(round) * 2;
    switch (setjmp(inner)) {
      case 0: throw_from(1, inner, 5); break;
      case 5: mix(++attempts), throw_from(2, inner, attempts % limit ? 5 : 0); break;
      default: mix(doubled + limit);
    }
  }
}

NOINLINE void with_array(int n) {
  char kept[n];
  memset(kept, 7, n);
  if (!setjmp(outer)) {
    char lost[n * 100];
    memset(lost, 9, sizeof lost), mix_bytes(lost, sizeof lost);
    throw_from(2, outer, 1);
  }
  throw_from(-1, outer, 0);
  mix_bytes(kept, n);
}

#ifndef _WIN32
static sigjmp_buf from_signal;
static void on_signal(int number) { siglongjmp(from_signal, number); }
#endif

int main(void) {
  survivors(opaque(5)), report("survivors");
  retries(opaque(4)), report("retries");
  with_array(opaque(50)), report("with an array");
#ifndef _WIN32
  signal(SIGUSR1, on_signal);
  long before = opaque(77);
  if (!sigsetjmp(from_signal, 1)) raise(SIGUSR1), puts("the handler returned");
  SHOW(before);
#endif
}
