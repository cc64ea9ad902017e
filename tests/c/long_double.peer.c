// The other end of the calls in long_double.c.

#include "long_double.h"
#include <stdarg.h>

long double peer_many(MANY) { return SUM_OF_MANY; }
struct one peer_one(int n, struct one x) { return (struct one){x.a + n}; }
struct two peer_two(double n, struct two x) { return (struct two){x.b + n, x.a}; }
struct tagged peer_tagged(int n, struct tagged x) { return (struct tagged){x.tag * n, x.a + n}; }
long double _Complex peer_complex(int n, long double _Complex z) { return z + n; }

long double peer_sum(int count, ...) {
  va_list list;
  va_start(list, count);
  long double total = 0;
  while (count--) {
    total *= va_arg(list, int);
    total += va_arg(list, long double);
    total -= va_arg(list, double);
  }
  va_end(list);
  return total;
}

long double peer_calls_back(long double x) {
  struct two two = own_two(2.5, (struct two){x, 3});
  struct tagged tagged = own_tagged(2, (struct tagged){5, x});
  long double _Complex z = own_complex(4, __builtin_complex(x, 9.0L));
  return own_many(MANY_ARGUMENTS(x)) + own_one(2, (struct one){x}).a + two.a + 2 * two.b +
         tagged.tag + tagged.a + __real__ z + 2 * __imag__ z;
}
