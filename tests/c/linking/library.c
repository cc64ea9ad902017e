// One half of a program, linked into the executable or as a shared library.

#include <stdio.h>

int counter = 1;
int table[] = {10, 20, 30};
int *const table_end = table + 3;
__attribute__((visibility("hidden"))) int hidden = 2;
extern int in_executable;
int callback(int);
__attribute__((weak)) int absent(void);

_Thread_local long exported_local = 3;
static _Thread_local double private_locals[4] = {0.5};
__attribute__((tls_model("initial-exec"))) _Thread_local int initial_exec = 4;
extern _Thread_local int executable_local;

__attribute__((weak)) int overridden(void) { return -1; }
__attribute__((constructor)) static void start(void) { counter += 10; }

// The arguments must survive the calls that find thread-local data.
double use_locals(long a, long b, long c, long d, double x, double y) {
  exported_local += a, private_locals[b & 3] += x, initial_exec++, executable_local += c;
  return exported_local + private_locals[0] + private_locals[1] + initial_exec + a * b + c * d + x * y;
}

int step(int n) {
  switch (n) {
    case 0: return counter++;
    case 1: return table_end[-1] + hidden++;
    case 2: return callback(in_executable);
    case 3: return overridden();
    case 4: return absent ? absent() : 44;
    case 5: return fputs("from the library\n", stdout) >= 0;
    default: return 0;
  }
}

int (*address_of_step(void))(int) { return step; }
int *address_of_counter(void) { return &counter; }
