// Vectors of several lengths, loops for the vectoriser, and vectors that cross calls.

#include "vectors.h"
#include "check.h"

DEFINE(own)

static uint64_t pool[64];

#define OPERANDS(lane, count)                                                                      \
  VECTOR(lane, count) x, y;                                                                        \
  memcpy(&x, pool + i, sizeof x);                                                                  \
  memcpy(&y, (char *)(pool + 2 * i) + i % 2, sizeof y);

#define INTEGERS(lane, count)                                                                      \
  static NOINLINE void lane##_##count(int i) {                                                     \
    OPERANDS(u##lane, count)                                                                       \
    VECTOR(lane, count) a = (VECTOR(lane, count))x, b = (VECTOR(lane, count))y;                    \
    MIX(x + y); MIX(x - y); MIX(x * y); MIX(x / (y | 1)); MIX(~x & y); MIX(-x ^ 5);                \
    MIX(x << 3); MIX(x >> (u##lane)(i % 8)); MIX(a >> 5); MIX(a >> (b & 7));                       \
    MIX(x < y); MIX(a <= b); MIX(x == y); MIX(a != b);                                             \
    MIX(__builtin_elementwise_min(a, b)); MIX(__builtin_elementwise_max(x, y));                    \
    MIX(__builtin_reduce_max(a)); MIX(__builtin_reduce_xor(x));                                    \
    MIX(__builtin_convertvector(a, VECTOR(int64_t, count)));                                       \
    MIX(__builtin_convertvector(x, VECTOR(uint8_t, count)));                                       \
    MIX(__builtin_convertvector(x, VECTOR(uint32_t, count)));                                      \
    MIX(__builtin_convertvector(a, VECTOR(float, count)));                                         \
    MIX(__builtin_convertvector(x, VECTOR(double, count)));                                        \
    MIX(__builtin_shufflevector(x, y, 1, count, 0, 2 * count - 1));                                \
    x[i % count] = y[(i + 1) % count];                                                             \
    MIX(x);                                                                                        \
  }

#define FLOATS(lane, count)                                                                        \
  static NOINLINE void lane##_##count(int i) {                                                     \
    OPERANDS(int16_t, count)                                                                       \
    __auto_type a = __builtin_convertvector(x, VECTOR(lane, count)) / 8;                           \
    __auto_type b = __builtin_convertvector(y | 1, VECTOR(lane, count));                           \
    MIX(a + b); MIX(a - b); MIX(a * b); MIX(a / b); MIX(-a);                                       \
    MIX(a < b); MIX(a >= b); MIX(a != b); MIX(__builtin_elementwise_abs(a));                       \
    MIX(__builtin_convertvector(a, VECTOR(int32_t, count)));                                       \
    MIX(__builtin_convertvector(a, VECTOR(double, count)));                                        \
  }

#define EACH_VECTOR(integers, floats)                                                              \
  integers(int8_t, 4) integers(int8_t, 16) integers(int16_t, 4) integers(int16_t, 8)               \
  integers(int32_t, 2) integers(int32_t, 4) integers(int32_t, 8) integers(int64_t, 2)              \
  floats(float, 2) floats(float, 4) floats(float, 8) floats(double, 2) floats(double, 4)
EACH_VECTOR(INTEGERS, FLOATS)

static NOINLINE void loops(const uint8_t *restrict in, int16_t *restrict out, int count) {
  uint32_t sum = 0, matches = 0;
  uint8_t most = 0;
  for (int i = 0; i < count; i++) out[i] = in[i] * 3 - in[i + 1];
  for (int i = 0; i < count; i++) sum += out[i] < 100 ? out[i] : 2 * i;
  for (int i = 0; i < count; i++) matches += in[i] == 0xff;
  for (int i = 0; i < count; i++) most = in[i] % 128 > most ? in[i] % 128 : most;
  for (int i = 0; i < count / 2; i++) out[i] = in[2 * i] + in[2 * i + 1] + in[count - i];
  mix_bytes(out, 2 * count);
  MIX(sum); MIX(matches); MIX(most);
}

int main(void) {
  EACH(i, pool) pool[i] = edges[i % COUNT(edges)] * (i % 3 ? 1 : 0x0101010101010101 + i);
#define RUN(lane, count)                                                                           \
  for (int i = 0; i < 24; i++) lane##_##count(opaque(i));                                          \
  report(#count " of " #lane);
  EACH_VECTOR(RUN, RUN)

  int16_t out[500];
  for (int count = 1; count < 500; count += 83) loops((uint8_t *)pool, out, opaque(count));
  report("loops");

  words x = {opaque(1), 20, -300, 4000};
  MIX(peer_many(MANY_ARGUMENTS(x)));
  MIX(peer_mixed((bytes)x, 0.5f, (doubles){1, 3}));
  MIX(peer_swap(2, (struct pair){{1, 2, 3, 4}, {5, 6, 7, 8}}));
  MIX(peer_calls_back(x));
  report("calls");
}
