// The tables that a generated file gives to driver.c.

#include <stdarg.h>
#include <stdint.h>

// Where the compiler lacks one of these floats no signature has it, and an integer holds its place.
#if defined __FLT16_MANT_DIG__
typedef _Float16 c_f16;
#else
typedef int16_t c_f16;
#endif
#if defined __FLT128_MANT_DIG__
typedef _Float128 c_f128;
#else
typedef __int128 c_f128;
#endif
#if defined __x86_64__ || defined __powerpc__
typedef long double c_f80, c_ibm128;
#else
typedef __int128 c_f80, c_ibm128;
#endif

enum { SLOT_SIZE = 320, SLOT_COUNT = 32, ROUTE_COUNT = 5 };

struct shape {
  // For each byte, 'b' in a bool, 'x' in another scalar, and '.' in padding.
  const char *pattern;
  // How its receiver widens it to 64 bits.
  enum { NONE, SIGN, ZERO } widening;
};

struct signature {
  // Each makes the call in another way. The last may be missing.
  void (*routes[ROUTE_COUNT])(void);
  int slot_count;
  // The numbers of the shapes of the result and the arguments.
  const char *slots;
};

extern const struct shape shapes[];
extern const struct signature signatures[];
extern const int signature_count;

// RISC-V extends even an unsigned word by its sign. Unoptimised code does not rely on that, so this looks.
#ifdef __riscv
#define unsigned_word(value)                                                                       \
  ({ int64_t whole; __asm__("" : "=r"(whole) : "0"(value)); whole == (int32_t)whole ? whole & 0xffffffff : -1; })
#else
#define unsigned_word(value) (value)
#endif
