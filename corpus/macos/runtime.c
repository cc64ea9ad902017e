// Compiled for macOS and linked into each program: what Apple's C library has that of Linux lacks,
// and the variadic functions, which on arm64 the two call differently.

#include <math.h>
#include <stdarg.h>
#include <stddef.h>

void memset_pattern16(void *to, const void *pattern, size_t size) {
  for (size_t at = 0; at < size; at++) ((volatile char *)to)[at] = ((const char *)pattern)[at % 16];
}

void __bzero(void *to, size_t size) { memset_pattern16(to, (char[16]){0}, size); }

// Called directly, the two would be merged into a call of the function being defined.
static double (*const volatile sine)(double) = sin, (*const volatile cosine)(double) = cos;
_Complex double __sincos_stret(double x) { return __builtin_complex(sine(x), cosine(x)); }
_Complex float __sincosf_stret(float x) { return __sincos_stret(x); }

#ifdef __aarch64__
// LLVM expands the unsigned multiplication in place.
__int128 __muloti4(__int128 x, __int128 y, int *overflows) {
  unsigned __int128 a = x, b = y, size, most = ((unsigned __int128)1 << 127) - ((x < 0) == (y < 0));
  *overflows = __builtin_mul_overflow(x < 0 ? -a : a, y < 0 ? -b : b, &size) || size > most;
  return a * b;
}

// The `va_list` of Linux, with no argument left in a register.
typedef struct { va_list stack; void *tops[2]; int offsets[2]; } linux_list;
extern void *stdout;
// The C library's second name for `vfprintf`, which is not hidden by the one below.
int print_list(void *, int flags, const char *, linux_list *) __asm__("___vfprintf_chk");
int format_list(char *, size_t, const char *, linux_list *) __asm__("_vsnprintf");

int vfprintf(void *file, const char *format, va_list list) { return print_list(file, 0, format, &(linux_list){list}); }
int vprintf(const char *format, va_list list) { return vfprintf(stdout, format, list); }

#define FORWARD(call) { va_list list; va_start(list, format); return call; }
int printf(const char *format, ...) FORWARD(vprintf(format, list))
int fprintf(void *file, const char *format, ...) FORWARD(vfprintf(file, format, list))
int snprintf(char *to, size_t size, const char *format, ...) FORWARD(format_list(to, size, format, &(linux_list){list}))
#endif
