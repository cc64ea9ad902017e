// Linkage, aliases, sections, constructors, and data that holds addresses.

#include "check.h"

#define WEAK __attribute__((weak))

WEAK int replaced(void) { return 1; }
WEAK int kept(void) { return 2; }
WEAK int replaced_data = 3;
WEAK int absent(void);
WEAK extern int absent_data;
WEAK int present(void);
__attribute__((common)) int merged, merged_array[4];
void change_merged(void);

int original(int x) { return x + 1; }
int numbers[4] = {1, 2, 3, 4};
#ifndef __MACH__
int renamed(int) __attribute__((alias("original")));
static int private_original(int x) { return x * 2; }
WEAK int public_name(int) __attribute__((alias("private_original")));
extern int other_numbers[4] __attribute__((alias("numbers")));
#endif
int labelled(void) __asm__("another.name");
int labelled(void) { return 9; }
int größe = 10;
__attribute__((visibility("hidden"))) int hidden = 11;
__attribute__((visibility("protected"))) int protected = 12;
__attribute__((aligned(256))) int aligned_function(void) { return 13; }
_Alignas(8192) char aligned_data[3] = {1}, aligned_zeros[5];

// Defined here for inlining, and for calls in the peer.
inline int inline_only(int x) { return x + 14; }

// Each format has its own way to find the ends of a section.
#define SECTION(name) __attribute__((section(name), used))
#if defined __MACH__
#define REGISTERED SECTION("__DATA,registry") static const int
#define OWN(segment, name) SECTION(segment "," name)
extern const int __start_registry[] __asm__("section$start$__DATA$registry");
extern const int __stop_registry[] __asm__("section$end$__DATA$registry");
extern const char __start_own_code[] __asm__("section$start$__TEXT$own_code");
#elif defined _WIN32
#define REGISTERED SECTION("registry$m") static const int
#define OWN(segment, name) SECTION(name)
SECTION("registry$a") const int __start_registry[1];
SECTION("registry$z") const int __stop_registry[1];
#define __start_own_code placed
#else
#define REGISTERED SECTION("registry") static const int
#define OWN(segment, name) SECTION(name)
extern const int __start_registry[], __stop_registry[];
extern const char __start_own_code[];
#endif
REGISTERED first_entry = 20;
REGISTERED second_entry = 300;
OWN("__TEXT", "own_code") NOINLINE int placed(void) { return kept() + 15; }
OWN("__DATA", "own_zeros") int placed_zero;

__attribute__((constructor)) static void usual(void) { puts("usual constructor"); }
__attribute__((constructor(2000))) static void later(void) { puts("constructor 2000"); }
__attribute__((constructor(101))) static void earliest(void) { puts("constructor 101"); }
__attribute__((destructor(101))) static void last(void) { puts("destructor 101"); }
__attribute__((destructor)) static void finish(void) { puts("usual destructor"); }

struct ring { const struct ring *next; const char *text; int *number; int (*function)(void); };
const struct ring ring[] = {
    {&ring[1], "with\0nul", &numbers[3], replaced},
    {&ring[0], &"an offset"[3], &absent_data, absent},
};
size_t (*from_libc)(const char *) = strlen;
uintptr_t as_integer = (uintptr_t)&numbers[1];
struct { char tag; double real; short tail[]; } flexible = {1, -0.0, {2, 3, 4}};
union { char small; long large; } partly = {5};
const uint16_t *const wide_text = u"w\u00efde";
char mostly_zero[100000] = {[5] = 1}, huge_zeros[50000000];
struct {} nothing;

int main(void) {
  SHOW(replaced()), SHOW(kept()), SHOW(replaced_data);
  SHOW(absent ? absent() : -1), SHOW(&absent_data != NULL), SHOW(present ? present() : -1);
  change_merged(), SHOW(merged), SHOW(merged_array[3]);
  SHOW(labelled()), SHOW(größe + hidden + protected);
#ifndef __MACH__
  SHOW(renamed(1)), SHOW(public_name(4));
  *(volatile int *)&other_numbers[2] = 30, SHOW(*(volatile int *)&numbers[2]);
#endif
  SHOW(is_aligned(aligned_function, 256)), SHOW(is_aligned(aligned_data, 8192));
  SHOW(is_aligned(aligned_zeros, 8192)), SHOW(inline_only(1));
  int sum = 0;
  for (const int *volatile entry = __start_registry; entry < __stop_registry; entry++) sum += *entry;
  SHOW(sum), SHOW(placed()), SHOW(opaque((long)placed) == (long)__start_own_code), SHOW(++placed_zero);
  const struct ring *link = &ring[opaque(0)];
  SHOW(link->text[5]), SHOW(*link->number), SHOW(link->function()), puts(link->next->text);
  SHOW(link->next->number == NULL), SHOW(link->next->function == NULL), SHOW(link->next->next == link);
  SHOW(from_libc("four")), SHOW(from_libc == strlen), SHOW(*(int *)as_integer);
  SHOW_FLOAT(flexible.real), SHOW(flexible.tail[opaque(2)]), SHOW(partly.small), SHOW(wide_text[opaque(1)]);
  SHOW(mostly_zero[opaque(5)] + mostly_zero[99999] + huge_zeros[49999999]), SHOW(opaque((long)&nothing) != 0);
}
