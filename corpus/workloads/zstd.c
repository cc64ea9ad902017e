// zstd: every strategy, long matches, streams, a dictionary and damaged input.

#define ZSTD_STATIC_LINKING_ONLY
#include "workload.h"
#include "zstd.h"

enum { SIZE = 2000000, ROOM = 2 * SIZE, DICTIONARY = 30000 };
static char packed[ROOM], unpacked[ROOM], *text;

static size_t checked(size_t result) {
  REQUIRE(!ZSTD_isError(result));
  return result;
}

static void check_frame(const char *what, int setting, size_t size, size_t packed_size) {
  report(what, setting, packed, checked(packed_size));
  for (int round = 0; round < 3; round++) {
    REQUIRE(ZSTD_decompress(unpacked, ROOM, packed, packed_size) == size);
  }
  REQUIRE(!memcmp(text, unpacked, size));
}

static void at_level(ZSTD_CCtx *context, int level, size_t size, int long_matches) {
  checked(ZSTD_CCtx_reset(context, ZSTD_reset_session_and_parameters));
  checked(ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level));
  checked(ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1));
  // Left to itself, this depends on whether the machine has vectors.
  checked(ZSTD_CCtx_setParameter(context, ZSTD_c_useRowMatchFinder, level % 2 ? ZSTD_ps_enable : ZSTD_ps_disable));
  checked(ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, long_matches));
  check_frame("level", level, size, ZSTD_compress2(context, packed, ROOM, text, size));
}

static void streamed(ZSTD_CCtx *out, ZSTD_DCtx *in) {
  checked(ZSTD_CCtx_reset(out, ZSTD_reset_session_and_parameters));
  ZSTD_outBuffer written = {packed, ROOM, 0}, restored = {unpacked, ROOM, 0};
  for (ZSTD_inBuffer input = {text, 0, 0}; input.pos < SIZE;) {
    input.size = smaller(input.size + next_random() % 50000, SIZE);
    checked(ZSTD_compressStream2(out, &written, &input, input.size < SIZE ? ZSTD_e_flush : ZSTD_e_end));
  }
  report("stream", 0, packed, written.pos);
  for (ZSTD_inBuffer input = {packed, 0, 0}; input.pos < written.pos;) {
    input.size = smaller(input.size + next_random() % 3000, written.pos);
    checked(ZSTD_decompressStream(in, &restored, &input));
  }
  REQUIRE(restored.pos == SIZE && !memcmp(text, unpacked, SIZE));
}

static void with_dictionary(ZSTD_CCtx *out, ZSTD_DCtx *in, int level) {
  const char *dictionary = text + SIZE - DICTIONARY;
  size_t size = checked(ZSTD_compress_usingDict(out, packed, ROOM, text, 50000, dictionary, DICTIONARY, level));
  report("dictionary", level, packed, size);
  REQUIRE(ZSTD_decompress_usingDict(in, unpacked, ROOM, packed, size, dictionary, DICTIONARY) == 50000);
  REQUIRE(!memcmp(text, unpacked, 50000));
}

int main(void) {
  text = sample_text(SIZE);
  ZSTD_CCtx *out = ZSTD_createCCtx();
  ZSTD_DCtx *in = ZSTD_createDCtx();
  for (int level = -2; level <= 9; level++) at_level(out, level, level < 5 ? SIZE : SIZE / 4, ZSTD_ps_disable);
  for (int level = 11; level <= 19; level += 2) at_level(out, level, SIZE / 30, ZSTD_ps_disable);
  at_level(out, 3, SIZE, ZSTD_ps_enable);
  streamed(out, in);
  for (int level = 1; level <= 16; level *= 2) with_dictionary(out, in, level);

  size_t size = checked(ZSTD_compress(packed, ROOM, text, 4000, 1));
  for (int i = 0; i < 20; i++) {
    int place = next_random() % size;
    packed[place] ^= 0x55;
    printf("%d ", ZSTD_isError(ZSTD_decompress(unpacked, 4000, packed, size)) || memcmp(text, unpacked, 4000));
    packed[place] ^= 0x55;
  }
  puts("from damaged input");
  ZSTD_freeCCtx(out);
  ZSTD_freeDCtx(in);
}
