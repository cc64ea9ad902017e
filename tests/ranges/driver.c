// Calls each function with each of its keys, and prints its result or that it trapped.

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>

// The table ends with a null function.
extern const struct row { void (*function)(uint64_t *record); uint64_t keys; } table[];

static sigjmp_buf recovery;
static void on_signal(int signal) { siglongjmp(recovery, signal); }

static void try(const struct row *row, uint64_t key) {
  uint64_t record[4] = {key};
  switch (sigsetjmp(recovery, 0)) {
    case 0: row->function(record), printf("%lx\n", record[1]); break;
    case SIGILL: printf("trap after %lx\n", record[1]); break;
    default: puts("crash");
  }
}

static void *try_all(void *unused) {
  for (const struct row *row = table; row->function; row++) {
    for (uint64_t key = 0; key < row->keys; key++) try(row, key);
  }
  return NULL;
}

int main(void) {
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_NODEFER};
  sigaction(SIGILL, &action, NULL);
  sigaction(SIGSEGV, &action, NULL);
  sigaction(SIGBUS, &action, NULL);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 20);
  pthread_t thread;
  return pthread_create(&thread, &attributes, try_all, NULL) || pthread_join(thread, NULL);
}
