// Inline assembly. Each machine's header defines the same functions, so the program prints the same on all.

#include "check.h"

#if defined __x86_64__
#include "assembly/x86_64.h"
#elif defined __aarch64__
#include "assembly/aarch64.h"
#elif defined __powerpc64__
#include "assembly/powerpc64le.h"
#else
#include "assembly/riscv64.h"
#endif

static long counter;

static void arithmetic(void) {
  EACH(i, edges) EACH(j, edges) {
    uint64_t x = edges[i], y = edges[j];
    mix(add(x, y));
    mix(add(x, x));
    mix(twice_plus(x, y));
    mix(twice_plus(x, x));
    mix(lesser(x, y));
    mix(carries(x, y));
    mix_wide(product(x, y));
    mix_wide(wide_sum((uint128_t)x << 64 | y, (uint128_t)y << 64 | x));
  }
  report("arithmetic");
  EACH(i, edges) {
    mix(with_constants(edges[i]));
    mix(count_ones(edges[i]) + count_ones(~edges[i] >> 3));
    mix(raw_increment(edges[i]));
    mix_float(root((double)edges[i]));
    mix(bits_of((double)edges[i]));
  }
  report("constants, labels and floats");
}

static void memory(void) {
  long local = 5, array[3] = {1, 2, 3};
  char copy[12] = {0};
  SHOW(fetch_add(&local, 7));
  SHOW(fetch_add(&counter, local));
  SHOW(fetch_add(&array[1], counter));
  SHOW(compare_swap(&array[2], 4, 9));
  SHOW(compare_swap(&array[2], 3, 9));
  SHOW(load(&array[1]) + load(&array[2]) + load(&counter));
  copy_bytes(copy, "some bytes", 10);
  puts(copy);
}

// More values live across the assembly than there are registers that it leaves alone.
static NOINLINE void pressure(void) {
  long a = opaque(1), b = opaque(2), c = opaque(3), d = opaque(4), e = opaque(5), f = opaque(6);
  double x = opaque(7), y = opaque(8);
  for (int round = 0; round < 3; round++) {
    destroy_registers();
    a += b, b += c, c += d, d += e, e += f, f += a, x += y, y += x;
    a = twice_plus(a, f);
  }
  SHOW(a + b + c + d + e + f);
  SHOW_FLOAT(x + y);
}

static void barriers(void) {
  long hidden = 21, anywhere = 2;
  struct { long a, b, c; } large = {1, 2, 3};
  __asm__("" : "+r"(hidden));
  __asm__ volatile("" : "+g"(anywhere) : "m"(large) : "memory");
  __asm__ volatile(".p2align 6\n\tnop\n\t.p2align 4");
  SHOW(hidden * anywhere + large.c);
  relax();
  uint64_t before = ticks();
  SHOW(ticks() >= before);
}

int main(void) {
  arithmetic();
  memory();
  pressure();
  barriers();
  long kept = opaque(40), also = opaque(2);
  pressure();
  SHOW(kept + also);
  fflush(stdout);
#ifdef __linux__
  SHOW(write_directly(1, "written\n", 8));
#else
  puts("written\nwrite_directly(1, \"written\\n\", 8) = 8");
#endif
  return 0;
}
