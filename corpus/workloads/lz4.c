// LZ4: the fast and the thorough compressor, streams, frames, xxHash and damaged input.

#include "lz4.h"
#include "lz4frame.h"
#include "lz4hc.h"
#include "workload.h"
#include "xxhash.h"

enum { SIZE = 2000000, ROOM = 2 * SIZE, CHUNK = 20000 };
static char packed[ROOM], unpacked[ROOM], *text;

static void check_block(const char *what, int setting, int size, int packed_size) {
  report(what, setting, packed, packed_size);
  for (int round = 0; round < 5; round++) {
    REQUIRE(LZ4_decompress_safe(packed, unpacked, packed_size, ROOM) == size);
  }
  REQUIRE(!memcmp(text, unpacked, size));
  REQUIRE(LZ4_decompress_safe_partial(packed, unpacked, packed_size, 1234, ROOM) == 1234);
}

static void streamed(void) {
  LZ4_stream_t *out = LZ4_createStream();
  LZ4_streamDecode_t *in = LZ4_createStreamDecode();
  int total = 0;
  for (int at = 0; at < SIZE; at += CHUNK) {
    int size = LZ4_compress_fast_continue(out, text + at, packed + total, CHUNK, ROOM - total, 1);
    REQUIRE(LZ4_decompress_safe_continue(in, packed + total, unpacked + at, size, CHUNK) == CHUNK);
    total += size;
  }
  REQUIRE(!memcmp(text, unpacked, SIZE));
  report("stream", CHUNK, packed, total);
  LZ4_freeStream(out);
  LZ4_freeStreamDecode(in);
}

static void framed(int level, LZ4F_blockMode_t mode) {
  LZ4F_preferences_t preferences = {.compressionLevel = level};
  preferences.frameInfo.blockMode = mode;
  preferences.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled;
  preferences.frameInfo.blockChecksumFlag = LZ4F_blockChecksumEnabled;
  size_t size = LZ4F_compressFrame(packed, ROOM, text, SIZE, &preferences), written = 0;
  REQUIRE(!LZ4F_isError(size));
  report("frame", level, packed, size);

  LZ4F_dctx *context;
  REQUIRE(!LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)));
  for (size_t read = 0; read < size;) {
    size_t taken = smaller(1 + next_random() % 30000, size - read), given = ROOM - written;
    REQUIRE(!LZ4F_isError(LZ4F_decompress(context, unpacked + written, &given, packed + read, &taken, NULL)));
    read += taken;
    written += given;
  }
  REQUIRE(written == SIZE && !memcmp(text, unpacked, SIZE));
  LZ4F_freeDecompressionContext(context);
}

int main(void) {
  text = sample_text(SIZE);
  for (int speed = 1; speed <= 64; speed *= 2) {
    check_block("fast", speed, SIZE, LZ4_compress_fast(text, packed, SIZE, ROOM, speed));
  }
  for (int level = 2; level <= 12; level += 2) {
    check_block("thorough", level, SIZE / 10, LZ4_compress_HC(text, packed, SIZE / 10, ROOM, level));
  }
  streamed();
  framed(0, LZ4F_blockLinked);
  framed(3, LZ4F_blockIndependent);
  printf("xxHash %08x %016llx\n", XXH32(text + 1, SIZE - 2, 7), XXH64(text + 3, SIZE - 4, 9));

  int size = LZ4_compress_default(text, packed, 4000, ROOM);
  for (int i = 0; i < 20; i++) {
    int place = next_random() % size;
    packed[place] ^= 0x55;
    printf("%d ", LZ4_decompress_safe(packed, unpacked, size, 4000));
    packed[place] ^= 0x55;
  }
  puts("from damaged input");
}
