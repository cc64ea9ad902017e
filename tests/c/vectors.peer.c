// The other end of the calls in vectors.c.

#include "vectors.h"

DEFINE(peer)

words peer_calls_back(words x) {
  doubles mixed = own_mixed((bytes)x, 1.5f, (doubles){2, 4});
  struct pair pair = own_swap(3, (struct pair){{1, 2, 3, 4}, {5, 6, 7, 8}});
  return own_many(MANY_ARGUMENTS(x)) + (words){mixed[0], mixed[1], pair.a[3], pair.b[2]};
}
