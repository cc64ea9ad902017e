// One function for each shape of prologue. The driver calls each with the number 3.

#include <stdarg.h>

#define NOINLINE __attribute__((noinline))

// In the driver.
long long opaque(long long);

int leaf(int n) { return n + 1; }

int pushes(int n) {
  long long a = opaque(n), b = opaque(a), c = opaque(b), d = opaque(c), e = opaque(d), f = opaque(e);
  if (a != n) return 0;
  return opaque(a) * a + opaque(b) * b + (opaque(c) ^ c ^ d) * e + f;
}

#define TEN(X) X(a) X(b) X(c) X(d) X(e) X(f) X(g) X(h) X(i) X(j)
#define MAKE(name) double name = opaque(n++);
#define USE(name) sum = sum * name + opaque(1);
#define WITH_FLOATS(name, size)                                                                    \
  int name(int n) {                                                                                \
    volatile char array[size];                                                                     \
    array[0] = 1;                                                                                  \
    TEN(MAKE)                                                                                      \
    double sum = array[0];                                                                         \
    TEN(USE)                                                                                       \
    return sum / 1000;                                                                             \
  }
WITH_FLOATS(floats, 1)
WITH_FLOATS(floats_and_three_pages, 3 * 4096)
WITH_FLOATS(floats_and_many_pages, 600000)
WITH_FLOATS(floats_and_array, n * 5000)

// Its first access is at the far end of its frame.
#define SIZED(size)                                                                                \
  int frame_of_##size(int n) {                                                                     \
    volatile char array[size];                                                                     \
    array[0] = n;                                                                                  \
    return opaque(array[0]) + array[0];                                                            \
  }
SIZED(80) SIZED(200) SIZED(4096) SIZED(8192) SIZED(16000) SIZED(70000) SIZED(600000)

int large_leaf(int n) {
  volatile char array[13000];
  array[0] = n;
  return array[0];
}

int aligned(int n) {
  _Alignas(8192) volatile char array[10];
  array[0] = n;
  return opaque(array[0]) + array[0];
}

NOINLINE int add(int count, ...) {
  va_list list;
  va_start(list, count);
  double sum = 0;
  while (count--) sum += va_arg(list, double) * opaque(2);
  va_end(list);
  return sum;
}

int variadic(int n) { return add(n + 2, 1., 2., 3., 4., 5.) + 1; }

struct large { char bytes[20000]; };
NOINLINE int first(struct large copy) { return ++*(volatile char *)copy.bytes; }

int copies(int n) {
  static struct large large;
  large.bytes[0] = n;
  return first(large) + large.bytes[0];
}

// An unwinder must not take the indirect jump for the end of an epilogue.
int switches(int n) {
  long long kept = opaque(n);
  switch (kept) {
    case 0: return opaque(5) + kept;
    case 1: return opaque(7) - kept;
    case 2: return opaque(9) * kept;
    case 3: return opaque(2) ^ kept;
    case 4: return opaque(1) | kept;
    case 5: return opaque(4) & kept;
    default: return 0;
  }
}
