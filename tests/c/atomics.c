// Every atomic operation at every width, alone and then contended by threads.

#include "check.h"
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#define UPDATE(operation, order) mix(__atomic_##operation(cell, y, order)), mix(*cell);
#define DEFINE(T)                                                                                  \
  NOINLINE void update_##T(T *cell, T x, T y) {                                                    \
    __atomic_store_n(cell, x, __ATOMIC_SEQ_CST);                                                   \
    UPDATE(fetch_add, __ATOMIC_RELAXED) UPDATE(fetch_xor, __ATOMIC_ACQUIRE)                        \
    UPDATE(fetch_nand, __ATOMIC_RELEASE) UPDATE(sub_fetch, __ATOMIC_ACQ_REL)                       \
    UPDATE(fetch_max, __ATOMIC_SEQ_CST) UPDATE(add_fetch, __ATOMIC_SEQ_CST)                        \
    UPDATE(fetch_min, __ATOMIC_SEQ_CST) UPDATE(exchange_n, __ATOMIC_SEQ_CST)                       \
    __atomic_store_n(cell, x, __ATOMIC_RELEASE);                                                   \
    UPDATE(fetch_or, __ATOMIC_SEQ_CST)                                                             \
    __atomic_fetch_xor(cell, x, __ATOMIC_SEQ_CST), __atomic_fetch_sub(cell, 3, __ATOMIC_RELAXED);  \
    UPDATE(fetch_and, __ATOMIC_SEQ_CST)                                                            \
    mix(__atomic_compare_exchange_n(cell, &x, y, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));      \
    mix(x), mix(__sync_val_compare_and_swap(cell, x, -2)), mix(__sync_bool_compare_and_swap(cell, -2, y)); \
    mix(__atomic_load_n(cell, __ATOMIC_ACQUIRE));                                                  \
  }
#define CHECK(T)                                                                                   \
  EACH(i, edges) EACH(j, edges) {                                                                  \
    T cells[3] = {1, 2, 3};                                                                        \
    update_##T(&cells[1], edges[i], edges[j]), mix_bytes(cells, sizeof cells);                     \
  }                                                                                                \
  report(#T);
#define TYPES(X) X(int8_t) X(uint8_t) X(int16_t) X(uint16_t) X(int32_t) X(uint32_t) X(int64_t) X(uint64_t)
TYPES(DEFINE)

enum { THREADS = 4, ROUNDS = 20001 };

static _Atomic uint8_t bytes[2];
static _Atomic long counter, toggled;
static _Atomic double real;
static _Atomic float single;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static atomic_bool started;
static long locked;
static struct node { struct node *next; } nodes[THREADS][ROUNDS], *_Atomic stack;

static void *contend(void *own) {
  while (!atomic_load_explicit(&started, memory_order_relaxed)) sched_yield();
  for (struct node *node = own; node < (struct node *)own + ROUNDS; node++) {
    counter += 3, bytes[0]++, bytes[1]--, real += 0.5, single += 1;
    toggled ^= node - nodes[0];
    node->next = stack;
    while (!atomic_compare_exchange_weak(&stack, &node->next, node)) continue;
    while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire)) sched_yield();
    locked++;
    atomic_flag_clear_explicit(&lock, memory_order_release);
    atomic_thread_fence(memory_order_seq_cst), atomic_signal_fence(memory_order_seq_cst);
  }
  return NULL;
}

int main(void) {
  TYPES(CHECK)
  pthread_t threads[THREADS];
  EACH(i, threads) pthread_create(&threads[i], NULL, contend, nodes[i]);
  started = true;
  EACH(i, threads) pthread_join(threads[i], NULL);
  long pushed = 0;
  for (struct node *node = stack; node; node = node->next) pushed++;
  SHOW(counter), SHOW(bytes[0]), SHOW(bytes[1]), SHOW(toggled), SHOW(locked), SHOW(pushed);
  SHOW_FLOAT(real), SHOW_FLOAT(single);
}
