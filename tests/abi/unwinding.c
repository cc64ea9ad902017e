// Walks the frames of unwinding.pir, and then unwinds through them to a cleanup.

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unwind.h>

void outermost(void innermost(void));
// Only their addresses are used.
__attribute__((visibility("hidden"))) void popping(void), growing(void), grown(void),
    shrinking(void), shrunk(void);
int main(void);

static _Unwind_Reason_Code name_frame(struct _Unwind_Context *context, void *unused) {
  uintptr_t start = _Unwind_GetRegionStart(context);
#define NAME(function) if (start == (uintptr_t)function) printf(#function " ");
  NAME(outermost) NAME(popping) NAME(growing) NAME(grown) NAME(shrinking) NAME(shrunk)
  if (start == (uintptr_t)main) puts("main");
  return _URC_NO_REASON;
}

static void trace(void) { _Unwind_Backtrace(name_frame, NULL); }

#ifdef _WIN32
// Here `pthread_exit` runs no cleanups.
static _Unwind_Reason_Code go_on() { return _URC_NO_REASON; }
static void leave(void) {
  static struct _Unwind_Exception exception;
  _Unwind_ForcedUnwind(&exception, go_on, NULL);
}
#else
static void leave(void) { pthread_exit(NULL); }
#endif

struct kept { long a, b, c, d, e, f; };
static volatile long source = 1;

static inline void show(struct kept *k) {
  printf("cleanup: %ld %ld %ld %ld %ld %ld\n", k->a, k->b, k->c, k->d, k->e, k->f);
  exit(0);
}

// The optimiser keeps the members in callee-saved registers across the call.
static void *thread_main(void *unused) {
  __attribute__((cleanup(show))) struct kept kept;
  kept.a = source++, kept.b = source++, kept.c = source++;
  kept.d = source++, kept.e = source++, kept.f = source++;
  outermost(leave);
  return NULL;
}

int main(void) {
  outermost(trace);
  pthread_t thread;
  pthread_create(&thread, NULL, thread_main, NULL);
  pthread_join(thread, NULL);
}
