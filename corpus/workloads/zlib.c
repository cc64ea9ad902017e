// zlib: every level and strategy, streams in small steps, gzip files, checksums and damaged input.

#include "workload.h"
#include "zlib.h"
#include <unistd.h>

enum { SIZE = 400000, ROOM = 2 * SIZE };
static Bytef packed[ROOM], unpacked[ROOM], *text;

static void every_level(void) {
  for (int level = 0; level <= 9; level++) {
    uLongf packed_size = ROOM, unpacked_size = ROOM;
    REQUIRE(compress2(packed, &packed_size, text, SIZE, level) == Z_OK);
    report("level", level, packed, packed_size);
    REQUIRE(uncompress(unpacked, &unpacked_size, packed, packed_size) == Z_OK);
    REQUIRE(unpacked_size == SIZE && !memcmp(text, unpacked, SIZE));
  }
}

static void in_small_steps(int strategy, int window_bits) {
  z_stream out = {.next_in = text, .next_out = packed, .avail_out = ROOM};
  REQUIRE(deflateInit2(&out, 6, Z_DEFLATED, window_bits, 7, strategy) == Z_OK);
  while (out.total_in < SIZE) {
    out.avail_in = smaller(1 + next_random() % 9000, SIZE - out.total_in);
    REQUIRE(deflate(&out, next_random() % 8 ? Z_NO_FLUSH : Z_SYNC_FLUSH) == Z_OK);
  }
  REQUIRE(deflate(&out, Z_FINISH) == Z_STREAM_END && deflateEnd(&out) == Z_OK);
  report("strategy", strategy, packed, out.total_out);

  z_stream in = {.next_in = packed, .next_out = unpacked};
  REQUIRE(inflateInit2(&in, window_bits) == Z_OK);
  for (int status = Z_OK; status != Z_STREAM_END;) {
    in.avail_in = smaller(1 + next_random() % 40, out.total_out - in.total_in);
    in.avail_out = 1 + next_random() % 600;
    status = inflate(&in, Z_NO_FLUSH);
    REQUIRE(status == Z_OK || status == Z_STREAM_END);
  }
  REQUIRE(in.total_out == SIZE && !memcmp(text, unpacked, SIZE) && inflateEnd(&in) == Z_OK);
}

static void through_a_file(void) {
  FILE *file = tmpfile();
  REQUIRE(file);
  gzFile stream = gzdopen(dup(fileno(file)), "wb4");
  for (int i = 0; i < 2000; i++) gzprintf(stream, "%d %s %.2f\n", i, i % 3 ? "odd" : "third", i / 4.0);
  REQUIRE(gzwrite(stream, text, SIZE) == SIZE && gzclose(stream) == Z_OK);
  REQUIRE(lseek(fileno(file), 0, SEEK_SET) == 0);
  stream = gzdopen(dup(fileno(file)), "rb");
  REQUIRE(gzseek(stream, 5000, SEEK_SET) == 5000);
  printf("line: %s", gzgets(stream, (char *)unpacked, 100));
  report("file", 4, unpacked, gzread(stream, unpacked, ROOM));
  REQUIRE(gzclose(stream) == Z_OK);
  fclose(file);
}

static void damaged(void) {
  uLongf size = ROOM;
  REQUIRE(compress(packed, &size, text, 3000) == Z_OK);
  for (int place = 0; place < 40; place += 3) {
    z_stream in = {.next_in = packed, .avail_in = size, .next_out = unpacked, .avail_out = ROOM};
    packed[place] ^= 0x24;
    REQUIRE(inflateInit(&in) == Z_OK);
    int status = inflate(&in, Z_FINISH);
    printf("damage at %d: %d, %s\n", place, status, in.msg ? in.msg : "no message");
    inflateEnd(&in);
    packed[place] ^= 0x24;
  }
}

int main(void) {
  text = (Bytef *)sample_text(SIZE);
  every_level();
  static const int window_bits[] = {15, -15, 31, 9, -12};
  for (int strategy = 0; strategy <= Z_FIXED; strategy++) in_small_steps(strategy, window_bits[strategy]);
  through_a_file();
  damaged();
  uLong crc = crc32(0, text, SIZE), adler = adler32(1, text, SIZE);
  printf("crc %08lx, adler %08lx\n", crc, adler);
  REQUIRE(crc32_combine(crc32(0, text, 999), crc32(0, text + 999, SIZE - 999), SIZE - 999) == crc);
  REQUIRE(adler32_combine(adler32(1, text, 999), adler32(1, text + 999, SIZE - 999), SIZE - 999) == adler);
}
