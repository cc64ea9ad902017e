// The vectors of vectors.c, and the functions that it and its peer call in each other.

#include <stdint.h>

#define VECTOR(lane, count) lane __attribute__((vector_size(sizeof(lane) * count)))
typedef VECTOR(uint8_t, 16) bytes;
typedef VECTOR(int32_t, 4) words;
typedef VECTOR(float, 4) floats;
typedef VECTOR(double, 2) doubles;
struct pair { floats a, b; };

// Enough to use up every machine's registers, with scalars between.
#define MANY                                                                                       \
  words a, int i, words b, double d, words c, words e, words f, long j, words g, words h, words k, \
      words l, words m, words n, words o, words p
#define SUM_OF_MANY (a + i + 2 * b + (int)d + 3 * c + 4 * e + 5 * f + (int)j + 6 * g + 7 * h + k - l + 8 * m + 9 * n - o + p * p)
#define MANY_ARGUMENTS(x) x, 1, x + 1, 2.5, x + 2, x + 3, x + 4, 3, x + 5, x + 6, x + 7, x + 8, x + 9, x + 10, x + 11, x + 12

#define DECLARE(side)                                                                              \
  words side##_many(MANY);                                                                         \
  doubles side##_mixed(bytes x, float scale, doubles y);                                           \
  struct pair side##_swap(int n, struct pair x);
DECLARE(own)
DECLARE(peer)

#define DEFINE(side)                                                                               \
  words side##_many(MANY) { return SUM_OF_MANY; }                                                  \
  doubles side##_mixed(bytes x, float scale, doubles y) { return y * (double)scale + (double)x[13]; } \
  struct pair side##_swap(int n, struct pair x) { return (struct pair){x.b, x.a + (float)n}; }

words peer_calls_back(words x);
