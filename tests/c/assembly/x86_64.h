static inline uint64_t add(uint64_t x, uint64_t y) {
  __asm__("add {%1, %0|%0, %1}" : "+r"(x) : "rme"(y) : "cc");
  return x;
}

static inline uint64_t twice_plus(uint64_t x, uint64_t y) {
  uint64_t sum;
  __asm__("lea (%1,%1), %0\n\taddq %2, %0" : "=&r"(sum) : "r"(x), "g"(y));
  return sum;
}

static inline uint32_t lesser(uint32_t x, uint32_t y) {
  __asm__("cmp %1, %0; cmova %1, %0" : "+r"(x) : "r"(y));
  return x;
}

static inline bool carries(uint64_t x, uint64_t y) {
  bool carry;
  __asm__("add %2, %0" : "+r"(x), "=@ccc"(carry) : "r"(y));
  return carry;
}

static inline uint128_t product(uint64_t x, uint64_t y) {
  uint64_t low, high;
  __asm__("mulq %3" : "=a"(low), "=d"(high) : "%0"(x), "rm"(y));
  return (uint128_t)high << 64 | low;
}

static inline uint128_t wide_sum(uint128_t x, uint128_t y) {
  uint64_t low = x, high = x >> 64;
  __asm__("addq %[low], %0; adcq %[high], %1"
          : "+&r"(low), "+r"(high)
          : [low] "r"((uint64_t)y), [high] "r"((uint64_t)(y >> 64)));
  return (uint128_t)high << 64 | low;
}

static inline uint64_t with_constants(uint64_t x) {
  __asm__("xchgb %b0, %h0; xchgb %h0, %b0; rol %1, %0; lea %c2(%0), %0; sub $%n3, %0; movl %k0, %k0"
          : "+Q"(x)
          : "J"(13), "i"(100), "n"(-7));
  return x;
}

static inline int count_ones(uint64_t x) {
  int count;
  __asm__("xor %0, %0\n\tjmp test%=\n1:\tshr %1\n\tadc $0, %0 # the bit\ntest%=: test %1, %1\n\tjnz 1b"
          : "=&r"(count), "+r"(x));
  return count;
}

static inline uint64_t raw_increment(uint64_t x) {
  __asm__(".byte 0x48, 0xff, 0xc1" : "+c"(x));
  return x;
}

static inline double root(double x) {
  __asm__("sqrtsd %1, %0" : "=x"(x) : "xm"(x));
  return x;
}

static inline uint64_t bits_of(double x) {
  uint64_t bits;
  __asm__("movq %1, %0" : "=r"(bits) : "r"(x));
  return bits;
}

static inline long fetch_add(long *place, long term) {
  __asm__ volatile("lock; xadd %0, %1" : "+r"(term), "+m"(*place) : : "memory");
  return term;
}

static inline bool compare_swap(long *place, long expected, long new) {
  bool is_done;
  __asm__ volatile("lock cmpxchg %3, %1; setz %0" : "=q"(is_done), "+m"(*place), "+a"(expected) : "r"(new));
  return is_done;
}

static inline long load(const long *place) {
  long value;
  __asm__("mov %1, %0" : "=r"(value) : "m"(*place));
  return value;
}

static inline void copy_bytes(void *to, const void *from, size_t count) {
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
}

static inline void destroy_registers(void) {
  unsigned leaf = 0;
  __asm__ volatile("cpuid; xor %%r12d, %%r12d; xor %%r15d, %%r15d; xor %%esi, %%esi; xorps %%xmm0, %%xmm0; xorps %%xmm7, %%xmm7"
                   : "+a"(leaf) : : "rbx", "rcx", "rdx", "rsi", "r12", "r15", "xmm0", "xmm7", "xmm15");
}

static inline void relax(void) { __asm__ volatile("pause; rep; nop; mfence; lfence; sfence" ::: "memory"); }

static inline uint64_t ticks(void) {
  uint32_t low, high;
  __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
  return (uint64_t)high << 32 | low;
}

static inline long write_directly(long file, const char *bytes, long count) {
  register long unused __asm__("r10") = 0;
  long result;
  __asm__ volatile("syscall" : "=a"(result) : "0"(1l), "D"(file), "S"(bytes), "d"(count), "r"(unused) : "rcx", "r11", "memory");
  return result;
}
