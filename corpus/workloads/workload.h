// What the workloads share: repeatable input, a checksum, and a check that stops the program.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition)                                                     \
  do {                                                                         \
    if (!(condition)) {                                                        \
      fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition); \
      exit(1);                                                                 \
    }                                                                          \
  } while (0)

static inline uint32_t next_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 33;
}

#define EMPTY_CHECKSUM 14695981039346656037u

static inline uint64_t checksum(uint64_t sum, const void *data, size_t size) {
  const unsigned char *bytes = data;
  for (size_t i = 0; i < size; i++) sum = (sum ^ bytes[i]) * 1099511628211u;
  return sum;
}

static inline void report(const char *what, int setting, const void *data, size_t size) {
  unsigned long long sum = checksum(EMPTY_CHECKSUM, data, size);
  printf("%s %d: %zu bytes, checksum %016llx\n", what, setting, size, sum);
}

// Input for a compressor: mostly words, with runs, noise and repeats of earlier passages.
static inline char *sample_text(size_t size) {
  static const char *const words[] = {
      "the ",   "smith ", "hammers ", "a ",     "sheet ", "of ",   "copper ", "until ",
      "every ", "dent ",  "is ",      "gone, ", "and ",   "then ", "rests.\n", "again ",
  };
  char *text = malloc(size);
  REQUIRE(text);
  for (size_t at = 0; at < size;) {
    uint32_t kind = next_random() % 200, length = 1 + next_random() % 300, pick = next_random();
    const char *word = words[pick % 16];
    if (kind > 2) length = strlen(word);
    size_t start = at;
    for (uint32_t i = 0; i < length && at < size; i++, at++) {
      if (kind == 0) text[at] = (char)pick;
      else if (kind == 1 || (kind == 2 && start == 0)) text[at] = (char)next_random();
      else if (kind == 2) text[at] = text[pick % start + i];
      else text[at] = word[i];
    }
  }
  return text;
}

static inline size_t smaller(size_t x, size_t y) { return x < y ? x : y; }
