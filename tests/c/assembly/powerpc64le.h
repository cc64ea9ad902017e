static inline uint64_t add(uint64_t x, uint64_t y) {
  __asm__("add%I1 %0, %0, %1" : "+b"(x) : "rI"(y));
  return x;
}

static inline uint64_t twice_plus(uint64_t x, uint64_t y) {
  uint64_t sum;
  __asm__("sldi %0, %1, 1; add %0, %0, %2" : "=&r"(sum) : "r"(x), "r"(y));
  return sum;
}

static inline uint32_t lesser(uint32_t x, uint32_t y) {
  __asm__("cmplw 7, %0, %1; ble+ 7, 1f; mr %0, %1; 1:" : "+r"(x) : "r"(y) : "cr7");
  return x;
}

static inline bool carries(uint64_t x, uint64_t y) {
  long carry;
  __asm__("addc %0, %1, %2; li %0, 0; addze %0, %0" : "=r"(carry) : "r"(x), "r"(y) : "xer");
  return carry;
}

static inline uint128_t product(uint64_t x, uint64_t y) {
  uint64_t low, high;
  __asm__("mulld %0, %2, %3; mulhdu %1, %2, %3" : "=&r"(low), "=r"(high) : "r"(x), "r"(y));
  return (uint128_t)high << 64 | low;
}

static inline uint128_t wide_sum(uint128_t x, uint128_t y) {
  uint64_t low = x, high = x >> 64;
  __asm__("addc %0, %0, %2; adde %1, %1, %3" : "+&r"(low), "+r"(high) : "r"((uint64_t)y), "r"((uint64_t)(y >> 64)) : "xer");
  return (uint128_t)high << 64 | low;
}

static inline uint64_t with_constants(uint64_t x) {
  __asm__("rotldi %0, %0, %1; addi %0, %0, %2; subi %0, %0, %3; clrldi %0, %0, 32" : "+b"(x) : "n"(13), "I"(100), "K"(7));
  return x;
}

static inline int count_ones(uint64_t x) {
  int count;
  __asm__("li %0, 0\n1:\tclrldi 0, %1, 63\n\tadd %0, %0, 0 # the bit\n\tsrdi. %1, %1, 1\n\tbne 1b" : "=&r"(count), "+r"(x) : : "r0", "cr0");
  return count;
}

// The allocator does not have this register.
static inline uint64_t raw_increment(uint64_t x) {
  register uint64_t value __asm__("r0") = x;
  __asm__(".long 0x30000001" : "+r"(value) : : "xer");
  return value;
}

static inline double root(double x) {
  __asm__("fsqrt %0, %1" : "=d"(x) : "d"(x));
  return x;
}

static inline uint64_t bits_of(double x) {
  uint64_t bits;
  __asm__("mfvsrd %0, %x1" : "=r"(bits) : "wa"(x));
  return bits;
}

static inline long fetch_add(long *place, long term) {
  long old, new;
  __asm__ volatile("1: ldarx %0, %y2; add %1, %0, %3; stdcx. %1, %y2; bne- 1b"
                   : "=&r"(old), "=&r"(new), "+Z"(*place) : "r"(term) : "cr0", "memory");
  return old;
}

static inline bool compare_swap(long *place, long expected, long new) {
  long old;
  __asm__ volatile("1: ldarx %0, 0, %1; cmpd %0, %2; bne 2f; stdcx. %3, 0, %1; bne- 1b; 2: isync"
                   : "=&r"(old) : "r"(place), "r"(expected), "r"(new) : "cr0", "memory");
  return old == expected;
}

static inline long load(const long *place) {
  long value;
  __asm__("ld%U1%X1 %0, %1" : "=r"(value) : "m"(*place));
  return value;
}

static inline void copy_bytes(void *to, const void *from, size_t count) {
  __asm__ volatile("mtctr %2; subi %0, %0, 1; subi %1, %1, 1; 1: lbzu 9, 1(%1); stbu 9, 1(%0); bdnz 1b"
                   : "+b"(to), "+b"(from) : "r"(count) : "r9", "ctr", "memory");
}

static inline void destroy_registers(void) {
  __asm__ volatile("li 3, 0; li 14, 0; li 30, 0; mtlr 3; mtvsrd 1, 3; mtvsrd 14, 3" ::: "r3", "r14", "r30", "lr", "fr1", "fr14");
}

static inline void relax(void) { __asm__ volatile("or 27, 27, 27; lwsync; sync; isync" ::: "memory"); }

static inline uint64_t ticks(void) {
  uint64_t count;
  __asm__ volatile("mfspr %0, 268" : "=r"(count));
  return count;
}

static inline long write_directly(long file, const char *bytes, long count) {
  register long r0 __asm__("r0") = 4, r3 __asm__("r3") = file, r4 __asm__("r4") = (long)bytes, r5 __asm__("r5") = count;
  __asm__ volatile("sc; bns+ 1f; neg %1, %1; 1:" : "+r"(r0), "+r"(r3), "+r"(r4), "+r"(r5)
                   : : "r6", "r7", "r8", "r9", "r10", "r11", "r12", "cr0", "ctr", "xer", "memory");
  return r3;
}
