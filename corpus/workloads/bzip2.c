// bzip2: both sorts, both decompressors, the file interface and damaged input.

#include "bzlib.h"
#include "workload.h"

enum { SIZE = 900000, ROOM = 2 * SIZE };
static char packed[ROOM], unpacked[ROOM];

static unsigned round_trip(char *text, unsigned size, int block_size, int small) {
  unsigned packed_size = ROOM, unpacked_size = ROOM;
  REQUIRE(BZ2_bzBuffToBuffCompress(packed, &packed_size, text, size, block_size, 0, 30) == BZ_OK);
  report("block size", block_size, packed, packed_size);
  int status = BZ2_bzBuffToBuffDecompress(unpacked, &unpacked_size, packed, packed_size, small, 0);
  REQUIRE(status == BZ_OK && unpacked_size == size && !memcmp(text, unpacked, size));
  return packed_size;
}

static void through_a_file(char *text, int size) {
  int status;
  unsigned bytes_in, bytes_out;
  FILE *file = tmpfile();
  REQUIRE(file);
  BZFILE *stream = BZ2_bzWriteOpen(&status, file, 2, 0, 0);
  for (int at = 0; at < size; at += 777) BZ2_bzWrite(&status, stream, text + at, smaller(777, size - at));
  BZ2_bzWriteClose(&status, stream, 0, &bytes_in, &bytes_out);
  printf("file: %u bytes in, %u out\n", bytes_in, bytes_out);
  rewind(file);
  stream = BZ2_bzReadOpen(&status, file, 0, 0, NULL, 0);
  REQUIRE(BZ2_bzRead(&status, stream, unpacked, ROOM) == size && !memcmp(text, unpacked, size));
  BZ2_bzReadClose(&status, stream);
  fclose(file);
}

int main(void) {
  char *text = sample_text(SIZE);
  round_trip(text, SIZE, 9, 0);
  round_trip(text, SIZE / 3, 1, 1);
  round_trip(text, 0, 5, 0);
  through_a_file(text, SIZE / 4);

  unsigned size = round_trip(text, 5000, 3, 0);
  for (int i = 0; i < 20; i++) {
    unsigned unpacked_size = ROOM, place = next_random() % size;
    packed[place] ^= 0x10;
    printf("%d ", BZ2_bzBuffToBuffDecompress(unpacked, &unpacked_size, packed, size, i & 1, 0));
    packed[place] ^= 0x10;
  }
  puts("from damaged input");

  // Input this repetitive makes the main sort give up for the fallback.
  for (int i = 7; i < 60000; i++) text[i] = text[i - 7];
  round_trip(text, 60000, 4, 0);
}
