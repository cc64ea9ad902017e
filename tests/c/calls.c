// The C ABI, both ways, against the system's compiler.

#define OUR_PREFIX planish_
#define THEIR_PREFIX peer_
#include "calls.h"

void peer_check(void);

int main(void) {
  planish_check();
  peer_check();
}
