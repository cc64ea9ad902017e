// The half that is always in the executable.

#include <stdio.h>
#include <pthread.h>

#define SHOW(value) printf("%s = %g\n", #value, (double)(value))

extern int counter, table[];
extern _Thread_local long exported_local;
int step(int), (*address_of_step(void))(int), *address_of_counter(void);
double use_locals(long, long, long, long, double, double);

int in_executable = 7;
_Thread_local int executable_local = 8;
int (*step_pointer)(int) = step, *table_pointer = &table[1];

int callback(int n) { return n * 6; }
int overridden(void) { return 33; }

static void *show_locals(void *unused) {
  exported_local *= 2;
  SHOW(use_locals(2, 1, 3, 4, 1.5, 2.5)), SHOW(exported_local), SHOW(executable_local);
  return NULL;
}

int main(void) {
  counter += 100, table[2]++;
  for (int n = 0; n < 7; n++) SHOW(step_pointer(n));
  SHOW(counter), SHOW(*table_pointer);
  SHOW(address_of_step() == step), SHOW(step_pointer == step), SHOW(address_of_counter() == &counter);
  show_locals(NULL);
  pthread_t thread;
  pthread_create(&thread, NULL, show_locals, NULL);
  pthread_join(thread, NULL);
  show_locals(NULL);
}
