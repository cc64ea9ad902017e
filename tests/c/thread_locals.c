// Thread-local data in an executable, in each model, and shared with the system compiler's code.

#include "check.h"
#include <pthread.h>

#define MODEL(name) __attribute__((tls_model(name)))

// Wine takes a thread's data from its heap, whatever alignment the program asks for.
#ifdef _WIN32
#define ALIGNMENT 16
#else
#define ALIGNMENT 64
#endif

_Thread_local int initialised = 5;
_Thread_local long zeroed[1000];
static _Thread_local _Alignas(ALIGNMENT) char aligned[3] = "ab";
static _Thread_local struct { char tag; double real; const char *text; } record = {1, 2.5, "text"};
MODEL("initial-exec") _Thread_local short initial_exec = 7;
extern _Thread_local long in_peer;
long read_in_peer(void);

NOINLINE int *address(void) { return &initialised; }

static void *work(void *argument) {
  long n = (long)argument;
  static _Thread_local unsigned calls;
  for (long i = 0; i < n; i++) {
    *address() += 2, zeroed[i % 1000] += i, aligned[i % 2]++, record.real += 1, initial_exec--;
    in_peer += ++calls;
  }
  long sum = initialised + zeroed[3] + aligned[1] + (long)record.real + *record.text + initial_exec;
  return (void *)(sum + read_in_peer() + is_aligned(aligned, ALIGNMENT));
}

int main(void) {
  pthread_t threads[3];
  EACH(i, threads) pthread_create(&threads[i], NULL, work, (void *)(1000 * i + 10));
  SHOW(work((void *)4));
  EACH(i, threads) {
    void *result;
    pthread_join(threads[i], &result);
    SHOW(result);
  }
  SHOW(initialised), SHOW(in_peer), SHOW(address() == &initialised);
}
