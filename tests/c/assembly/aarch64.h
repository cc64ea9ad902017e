static inline uint64_t add(uint64_t x, uint64_t y) {
  __asm__("add %0, %0, %1" : "+r"(x) : "rI"(y));
  return x;
}

static inline uint64_t twice_plus(uint64_t x, uint64_t y) {
  uint64_t sum;
  __asm__("lsl %0, %1, #1\n\tadd %0, %0, %x2\n\tadd %0, %0, %x3" : "=&r"(sum) : "r"(x), "r"(y), "rZ"(0l));
  return sum;
}

static inline uint32_t lesser(uint32_t x, uint32_t y) {
  __asm__("cmp %w0, %w1\n\tcsel %w0, %w0, %w1, cc" : "+r"(x) : "r"(y) : "cc");
  return x;
}

static inline bool carries(uint64_t x, uint64_t y) {
  int carry;
  __asm__("cmn %1, %2\n\tcset %w0, cs" : "=r"(carry) : "r"(x), "r"(y) : "cc");
  return carry;
}

static inline uint128_t product(uint64_t x, uint64_t y) {
  uint64_t low, high;
  __asm__("mul %0, %2, %3\n\tumulh %1, %2, %3" : "=&r"(low), "=r"(high) : "r"(x), "r"(y));
  return (uint128_t)high << 64 | low;
}

static inline uint128_t wide_sum(uint128_t x, uint128_t y) {
  uint64_t low = x, high = x >> 64;
  __asm__("adds %0, %0, %2\n\tadc %1, %1, %3" : "+&r"(low), "+r"(high) : "r"((uint64_t)y), "r"((uint64_t)(y >> 64)) : "cc");
  return (uint128_t)high << 64 | low;
}

static inline uint64_t with_constants(uint64_t x) {
  __asm__("ror %0, %0, #(64 - %c1)\n\tadd %0, %0, %2\n\tadd %0, %0, %3\n\tand %0, %0, %4" : "+r"(x) : "n"(13), "I"(100), "J"(-7), "L"(0xffffffffl));
  return x;
}

static inline int count_ones(uint64_t x) {
  int count;
  __asm__("mov %w0, #0\n1:\tcbz %1, 3f\n\ttbz %1, #0, 2f\n\tadd %w0, %w0, 1 // the bit\n2:\tlsr %1, %1, 1\n\tb 1b\n3:" : "=&r"(count), "+r"(x));
  return count;
}

// The allocator does not have this register.
static inline uint64_t raw_increment(uint64_t x) {
  register uint64_t value __asm__("x16") = x;
  __asm__(".inst 0x91000610" : "+r"(value));
  return value;
}

static inline double root(double x) {
  __asm__("fsqrt %d0, %d1" : "=w"(x) : "w"(x));
  return x;
}

static inline uint64_t bits_of(double x) {
  uint64_t bits;
  __asm__("mov %0, %1" : "=r"(bits) : "r"(x));
  return bits;
}

static inline long fetch_add(long *place, long term) {
  long old, new;
  int has_failed;
  __asm__ volatile("1:\tldaxr %0, %3\n\tadd %1, %0, %4\n\tstlxr %w2, %1, %3\n\tcbnz %w2, 1b"
                   : "=&r"(old), "=&r"(new), "=&r"(has_failed), "+Q"(*place) : "r"(term) : "memory");
  return old;
}

static inline bool compare_swap(long *place, long expected, long new) {
  long old = expected;
  __asm__ volatile(".arch_extension lse\n\tcasal %0, %2, %1" : "+r"(old), "+Q"(*place) : "r"(new) : "memory");
  return old == expected;
}

static inline long load(const long *place) {
  long value;
  __asm__("ldr %0, %1" : "=r"(value) : "m"(*place));
  return value;
}

static inline void copy_bytes(void *to, const void *from, size_t count) {
  __asm__ volatile("1:\tldrb w9, [%1], #1\n\tstrb w9, [%0], #1\n\tsubs %2, %2, #1\n\tbne 1b"
                   : "+r"(to), "+r"(from), "+r"(count) : : "x9", "cc", "memory");
}

static inline void destroy_registers(void) {
  __asm__ volatile("mov x0, xzr\n\tmov x19, xzr\n\tmov x20, xzr\n\tmov x30, xzr\n\tfmov d0, xzr\n\tfmov d8, xzr" ::: "x0", "x16", "x19", "x20", "x30", "v0", "v8");
}

static inline void relax(void) { __asm__ volatile("yield\n\tdmb ish\n\tdsb sy\n\tisb" ::: "memory"); }

static inline uint64_t ticks(void) {
  uint64_t count;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
  return count;
}

static inline long write_directly(long file, const char *bytes, long count) {
  register long x8 __asm__("x8") = 64, x0 __asm__("x0") = file, x1 __asm__("x1") = (long)bytes, x2 __asm__("x2") = count;
  __asm__ volatile("svc 0" : "=r"(x0) : "r"(x8), "0"(x0), "r"(x1), "r"(x2) : "memory");
  return x0;
}
