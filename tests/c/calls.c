// The C ABI, both ways, against the system's compiler.

#define OUR_PREFIX planish_
#define THEIR_PREFIX peer_
#include "calls.h"

void peer_check(void);

int main(void) {
  // Each round moves the stack, so that no argument is over-aligned by luck.
  for (int round = 0; round < 2; round++) {
    opaque((long)__builtin_alloca(opaque(16)));
    planish_check();
    peer_check();
  }
}
