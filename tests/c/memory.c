// Copies and fills of constant and variable sizes, addressing modes, and accesses that overlap.

#include "check.h"

static unsigned char buffer[800];

static void reset(void) { EACH(i, buffer) buffer[i] = i * 13; }

#define DEFINE(size)                                                                               \
  NOINLINE void blocks_of_##size(unsigned char *at, int byte) {                                    \
    memcpy(at + 401, at, size), memmove(at + 3, at, size), memmove(at + 400, at + 405, size);      \
    mix_bytes(buffer, sizeof buffer), mix(memcmp(at, at + 3, size) == 0);                          \
    memset(at + 1, byte, size), memset(at + 402, 0xa5, size), memset(at + 300, 0, size / 4);       \
    mix_bytes(buffer, sizeof buffer);                                                              \
  }
#define SIZES(X) X(0) X(1) X(2) X(3) X(4) X(7) X(8) X(9) X(15) X(16) X(17) X(31) X(32) X(33) X(64) X(65) X(128) X(257)
SIZES(DEFINE)

NOINLINE void blocks(unsigned char *at, int byte, unsigned size) {
  memcpy(at + 400, at, size), memmove(at + 1, at, size), memset(at + 200, byte, size / 2);
  mix_bytes(buffer, sizeof buffer);
}

// A store through one pointer must be seen through the other, whatever their widths.
NOINLINE long overlapping(uint32_t *word, uint32_t *same, unsigned char *byte) {
  *word = 0x11223344, *same += 1;
  long sum = *word;
  byte[1] = 0xff, sum += *word;
  uint32_t before = *word;
  *same = 7;
  memset(byte + 2, 1, 1);
  return sum + before * 3l + *word + byte[0];
}

NOINLINE void punning(uint64_t bits) {
  union { uint64_t whole; int32_t halves[2]; float single; double real; int8_t bytes[8]; } u = {bits};
  mix(u.halves[1]), mix_float(u.real), mix_float(u.single);
  u.bytes[bits & 7] = -3, mix(u.whole);
  u.single = 1.5, mix(u.whole), mix(u.bytes[3]);
  u.halves[1] = -1, mix(u.whole);
}

struct __attribute__((packed)) packed { char tag; int16_t half; double real; int64_t word; };
struct twelve { int a, b, c; };

NOINLINE void indexing(int i, unsigned char small, int64_t far) {
  static short shorts[9] = {1, -2, 3, -4, 5, -6, 7, -8, 9};
  static struct twelve rows[4][3] = {[1][2] = {1, 2, 3}, [3][0] = {4, 5, 6}};
  short *middle = shorts + 4;
  mix(middle[i]), mix(middle[i - 1]), mix(shorts[(unsigned char)(small + 3)]), mix(middle[-i]);
  rows[i + 3][small & 1].b += i, mix_bytes(rows, sizeof rows), mix(&rows[i + 3][1] - rows[0]);
  mix(((char *)((uintptr_t)buffer - far))[0x100000005]);
  struct packed *packed = (struct packed *)(buffer + 1);
  packed->real = i, packed->word += packed->half, mix_float(packed->real), mix(packed->word);
}

NOINLINE int escaping(int n) {
  int a = 1, b = 2, *chosen = n & 1 ? &a : &b, **indirect = &chosen;
  for (int i = 0; i < n; i++) **indirect += a + b, chosen = chosen == &a ? &b : &a;
  return a * 1000 + b;
}

int main(void) {
#define CHECK(size) reset(), blocks_of_##size(buffer + opaque(1), opaque(0x1c3)), report("size " #size);
  SIZES(CHECK)
  for (unsigned size = 0; size < 300; size += 37) reset(), blocks(buffer, size, size);
  report("variable sizes");
  uint32_t word, *pointer = (uint32_t *)opaque((long)&word);
  SHOW(overlapping(&word, pointer, (unsigned char *)pointer));
  EACH(i, edges) punning(edges[i]);
  report("punning");
  for (int i = -3; i <= 0; i++) indexing(opaque(i), opaque(254 - i), (int64_t)opaque(1) << 32);
  report("indexing");
  SHOW(escaping(opaque(4))), SHOW(escaping(opaque(7)));
}
