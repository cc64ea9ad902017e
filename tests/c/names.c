// Symbols whose names an assembler could take for something else.

#include "check.h"

#define NAMED(name, label) NOINLINE int name(int n) __asm__(label); int name(int n) { return n + sizeof label; }
NAMED(spaced, "two words")
NAMED(punctuated, "a;b#c,d")
NAMED(numeric, "1st")
NAMED(foreign, "größe")
NAMED(like_x86, "rax")
NAMED(like_arm, "x0")
NAMED(like_power, "r3")
NAMED(like_riscv, "a0")

int sp = 3, zero = 4, x1 = 5, lo12 = 6;
int counter __asm__("Type::counter(int)") = 7;
int (*table[])(int) = {spaced, punctuated, numeric, foreign};
const char text[] = "\"quoted\" \\ ; # \n\t\377\0011";

int main(void) {
  SHOW(spaced(opaque(1)) + punctuated(opaque(2)) + numeric(opaque(3)) + foreign(opaque(4)));
  SHOW(like_x86(opaque(1)) + like_arm(opaque(2)) + like_power(opaque(3)) + like_riscv(opaque(4)));
  SHOW(sp++ + zero++ + x1++ + lo12++ + counter++);
  SHOW(table[opaque(2)](sp + zero + x1 + lo12 + counter));
  mix_bytes(text, sizeof text), report("text");
}
