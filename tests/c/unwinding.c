// The unwinder finds each kind of frame, and restores the registers that those frames saved.

#include "check.h"
#include <pthread.h>
#include <stdarg.h>
#include <unwind.h>

typedef void action(void);
void run_with_cleanup(void (*body)(action *), action *innermost);

NOINLINE long plain(action *innermost) {
  innermost();
  return opaque(1);
}

// The call comes after an early return, whose epilogue must not confuse the tables.
NOINLINE long saves_registers(action *innermost) {
  long a = opaque(1), b = opaque(2), c = opaque(3), d = opaque(4), e = opaque(5), f = opaque(6);
  if (a == b) return 0;
  return ((((plain(innermost) * a + b) * c + d) * e) ^ f) + opaque(0);
}

NOINLINE long huge(action *innermost) {
  volatile char array[200000];
  array[0] = 1;
  return saves_registers(innermost) + array[0];
}

NOINLINE long realigned(action *innermost) {
  _Alignas(256) volatile char array[10];
  array[0] = 1;
  return huge(innermost) + array[0];
}

NOINLINE long dynamic(action *innermost, ...) {
  va_list list;
  va_start(list, innermost);
  _Alignas(64) volatile char fixed = 1, array[va_arg(list, int)];
  va_end(list);
  array[0] = 1;
  return realigned(innermost) + array[0] + fixed;
}

NOINLINE void outermost(action *innermost) { opaque(dynamic(innermost, 100, 1, 2, 3, 4, 5, 6, 7, 8, 9)); }

int main(void);

static _Unwind_Reason_Code name_frame(struct _Unwind_Context *context, void *unused) {
#define NAME(function) if (_Unwind_GetRegionStart(context) == (uintptr_t)function) puts(#function);
  NAME(plain) NAME(saves_registers) NAME(huge) NAME(realigned) NAME(dynamic) NAME(outermost) NAME(main)
  return _URC_NO_REASON;
}

static void trace(void) { SHOW(_Unwind_Backtrace(name_frame, NULL)); }
static void leave(void) { pthread_exit(NULL); }

static void *thread_main(void *unused) {
  run_with_cleanup(outermost, leave);
  return NULL;
}

int main(void) {
  outermost(trace);
  pthread_t thread;
  pthread_create(&thread, NULL, thread_main, NULL);
  pthread_join(thread, NULL);
}
