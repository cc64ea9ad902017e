static inline uint64_t add(uint64_t x, uint64_t y) {
  __asm__("add%i1 %0, %0, %1" : "+r"(x) : "rI"(y));
  return x;
}

static inline uint64_t twice_plus(uint64_t x, uint64_t y) {
  uint64_t sum;
  __asm__("sll %0, %1, 1; add %0, %0, %2; add %0, %0, %z3" : "=&r"(sum) : "r"(x), "r"(y), "rJ"(0l));
  return sum;
}

static inline uint32_t lesser(uint32_t x, uint32_t y) {
  __asm__("sext.w %0, %0; sext.w %1, %1; bleu %0, %1, 1f; mv %0, %1; 1:" : "+r"(x), "+r"(y));
  return x;
}

static inline bool carries(uint64_t x, uint64_t y) {
  long carry;
  __asm__("add %0, %1, %2; sltu %0, %0, %1" : "=&r"(carry) : "r"(x), "r"(y));
  return carry;
}

static inline uint128_t product(uint64_t x, uint64_t y) {
  uint64_t low, high;
  __asm__("mul %0, %2, %3; mulhu %1, %2, %3" : "=&r"(low), "=r"(high) : "r"(x), "r"(y));
  return (uint128_t)high << 64 | low;
}

static inline uint128_t wide_sum(uint128_t x, uint128_t y) {
  uint64_t low = x, high = x >> 64;
  __asm__("add %0, %0, %2; sltu t6, %0, %2; add %1, %1, %3; add %1, %1, t6"
          : "+&r"(low), "+&r"(high) : "r"((uint64_t)y), "r"((uint64_t)(y >> 64)) : "t6");
  return (uint128_t)high << 64 | low;
}

static inline uint64_t with_constants(uint64_t x) {
  __asm__("srli t0, %0, 64 - %1; slli %0, %0, %1; or %0, %0, t0; addi %0, %0, %2; addi %0, %0, %3; li t0, %4; and %0, %0, t0"
          : "+r"(x) : "K"(13), "I"(100), "n"(-7), "i"(0xffffffffl) : "t0");
  return x;
}

static inline int count_ones(uint64_t x) {
  int count;
  __asm__("li %0, 0\n1:\tbeqz %1, 2f\n\tandi t1, %1, 1\n\tadd %0, %0, t1 # the bit\n\tsrli %1, %1, 1\n\tj 1b\n2:" : "=&r"(count), "+r"(x) : : "t1");
  return count;
}

// The allocator does not have this register.
static inline uint64_t raw_increment(uint64_t x) {
  register uint64_t value __asm__("t6") = x;
  __asm__(".word 0x001f8f93" : "+r"(value));
  return value;
}

static inline double root(double x) {
  __asm__("fsqrt.d %0, %1" : "=f"(x) : "f"(x));
  return x;
}

static inline uint64_t bits_of(double x) {
  uint64_t bits;
  __asm__("mv %0, %1" : "=r"(bits) : "r"(x));
  return bits;
}

static inline long fetch_add(long *place, long term) {
  long old;
  __asm__ volatile("amoadd.d.aqrl %0, %2, %1" : "=r"(old), "+A"(*place) : "r"(term) : "memory");
  return old;
}

static inline bool compare_swap(long *place, long expected, long new) {
  long old, has_failed;
  __asm__ volatile("0: lr.d.aq %0, %2; bne %0, %3, 1f; sc.d.rl %1, %4, %2; bnez %1, 0b; 1:"
                   : "=&r"(old), "=&r"(has_failed), "+A"(*place) : "r"(expected), "r"(new) : "memory");
  return old == expected;
}

static inline long load(const long *place) {
  long value;
  __asm__("ld %0, %1" : "=r"(value) : "m"(*place));
  return value;
}

static inline void copy_bytes(void *to, const void *from, size_t count) {
  __asm__ volatile("1: lb a0, (%1); sb a0, 0(%0); addi %0, %0, 1; addi %1, %1, 1; addi %2, %2, -1; bnez %2, 1b"
                   : "+r"(to), "+r"(from), "+r"(count) : : "a0", "memory");
}

static inline void destroy_registers(void) {
  __asm__ volatile("li a0, 0; li s1, 0; li s2, 0; li ra, 0; fmv.d.x fa0, zero; fmv.d.x fs0, zero" ::: "a0", "s1", "s2", "ra", "fa0", "fs0");
}

static inline void relax(void) { __asm__ volatile(".insn i 0x0f, 0, x0, x0, 0x010; fence; fence rw, w; fence.i" ::: "memory"); }

static inline uint64_t ticks(void) {
  uint64_t count;
  __asm__ volatile("rdtime %0" : "=r"(count));
  return count;
}

static inline long write_directly(long file, const char *bytes, long count) {
  register long a7 __asm__("a7") = 64, a0 __asm__("a0") = file, a1 __asm__("a1") = (long)bytes, a2 __asm__("a2") = count;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a7), "r"(a1), "r"(a2) : "memory");
  return a0;
}
