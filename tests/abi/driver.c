// Makes every call with fresh values. For each that fails it prints the numbers of its signature
// and its route, and what went wrong. The last line is the number of calls.

#include "driver.h"
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

typedef unsigned char slots[SLOT_COUNT][SLOT_SIZE];
_Alignas(16) slots given, found;
static slots expected, original;

#ifdef _WIN32
#define sigjmp_buf jmp_buf
#define sigsetjmp(buffer, keeps_mask) setjmp(buffer)
#define siglongjmp longjmp
#endif

static sigjmp_buf recovery;
static void on_signal(int signal) { siglongjmp(recovery, signal); }

static unsigned char random_byte(void) {
  static uint64_t state;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 56;
}

// Fills a slot, and yields the pattern of what must arrive.
static const char *prepare(int slot, struct shape shape) {
  int size = strlen(shape.pattern), room = size < 8 ? 8 : size;
  for (int at = 0; at < room; at++) {
    given[slot][at] = random_byte() & (at < size && shape.pattern[at] == 'b' ? 1 : 255);
    original[slot][at] = expected[slot][at] = given[slot][at];
    if (shape.widening != NONE && at >= size) {
      expected[slot][at] = shape.widening == SIGN && given[slot][size - 1] > 127 ? 255 : 0;
    }
    found[slot][at] = ~expected[slot][at];
  }
  return shape.widening == NONE ? shape.pattern : "xxxxxxxx";
}

static void try(int number, int route) {
  const struct signature *signature = &signatures[number];
  const char *patterns[SLOT_COUNT];
  for (int slot = 0; slot < signature->slot_count; slot++) {
    patterns[slot] = prepare(slot, shapes[(unsigned char)signature->slots[slot]]);
  }
  int signal = sigsetjmp(recovery, 0);
  if (signal) {
    printf("%d %d it raises signal %d\n", number, route, signal);
    return;
  }
  signature->routes[route]();
  for (int slot = 0; slot < signature->slot_count; slot++) {
    for (int at = 0; patterns[slot][at]; at++) {
      int is_lost = patterns[slot][at] != '.' && found[slot][at] != expected[slot][at];
      if (is_lost || given[slot][at] != original[slot][at]) {
        const char *fault = is_lost ? "does not arrive" : "is changed for its sender";
        printf("%d %d byte %d of slot %d %s\n", number, route, at, slot, fault);
        return;
      }
    }
  }
}

int main(void) {
#ifndef _WIN32
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_NODEFER};
  sigaction(SIGSEGV, &action, NULL);
  sigaction(SIGBUS, &action, NULL);
  sigaction(SIGILL, &action, NULL);
#endif
  int calls = 0;
  for (int number = 0; number < signature_count; number++) {
    for (int route = 0; route < ROUTE_COUNT && signatures[number].routes[route]; route++) {
      try(number, route);
      calls++;
    }
  }
  printf("%d\n", calls);
}
