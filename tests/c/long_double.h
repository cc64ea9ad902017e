// The functions that long_double.c and its peer call in each other.

struct one { long double a; };
struct two { long double a, b; };
struct tagged { char tag; long double a; };

// Enough to use up every machine's registers, with odd words between.
#define MANY                                                                                       \
  int i, long double a, double d, long double b, long double c, long j, long double e,             \
      long double f, long double g, float s, long double h, long double k, long double l, int m
#define SUM_OF_MANY (i + a + d + 2 * b + 4 * c + j + 8 * e + 16 * f + 32 * g + s + h / 2 + k / 4 + l / 8 + m)
#define MANY_ARGUMENTS(x) 1, x, 2.5, x + 1, x + 2, 3, x + 3, x + 4, x + 5, 4.5f, x + 6, x + 7, x + 8, 5

#define DECLARE(side)                                                                              \
  long double side##_many(MANY);                                                                   \
  struct one side##_one(int n, struct one x);                                                      \
  struct two side##_two(double n, struct two x);                                                   \
  struct tagged side##_tagged(int n, struct tagged x);                                             \
  long double _Complex side##_complex(int n, long double _Complex z);
DECLARE(own)
DECLARE(peer)

long double peer_sum(int count, ...);
long double peer_calls_back(long double x);
