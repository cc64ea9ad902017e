// Built by the system's compiler. For each access, prints its name, the signal that it raised, the
// code of the trap table's entry for the faulting address or -1, and how far the function got.

#define _GNU_SOURCE
#include "accesses.h"
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>

struct trap { int32_t address; uint32_t code; int32_t file; uint32_t line, column; };
#ifdef __MACH__
extern const struct trap __start_planish_traps[] __asm__("section$start$__TEXT$__planish_traps");
extern const struct trap __stop_planish_traps[] __asm__("section$end$__TEXT$__planish_traps");
#else
extern const struct trap __start_planish_traps[], __stop_planish_traps[];
#endif

volatile int progress;
struct object *valid = &(struct object){0};
long helper(void) { return 1; }
void record(int answer) { progress = answer; }

static volatile int raised, code;

static void note(int signal, uintptr_t address) {
  for (const struct trap *trap = __start_planish_traps; trap < __stop_planish_traps; trap++) {
    if ((uintptr_t)&trap->address + trap->address == address) code = trap->code;
  }
  raised = signal;
}

#ifdef _WIN32
#include <windows.h>

#define sigsetjmp(buffer, keeps_mask) setjmp(buffer)
static jmp_buf recovery;

static LONG on_trap(EXCEPTION_POINTERS *exception) {
  DWORD kind = exception->ExceptionRecord->ExceptionCode;
  int signal = kind == EXCEPTION_ILLEGAL_INSTRUCTION ? SIGILL : kind == EXCEPTION_ACCESS_VIOLATION ? SIGSEGV : 0;
  note(signal, exception->ContextRecord->Rip);
  longjmp(recovery, 1);
}

static void *prepare(void) {
  AddVectoredExceptionHandler(1, on_trap);
  return VirtualAlloc((void *)MAPPED, 4096, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}
#else
#include <sys/mman.h>
#include <ucontext.h>

#if defined __x86_64__
#define PROGRAM_COUNTER(context) (context).gregs[REG_RIP]
#elif defined __aarch64__
#define PROGRAM_COUNTER(context) (context).pc
#elif defined __powerpc64__
#define PROGRAM_COUNTER(context) (context).gp_regs[32]
#elif defined __riscv
#define PROGRAM_COUNTER(context) (context).__gregs[REG_PC]
#endif

static sigjmp_buf recovery;

static void on_trap(int signal, siginfo_t *info, void *context) {
  note(signal, PROGRAM_COUNTER(((ucontext_t *)context)->uc_mcontext));
  siglongjmp(recovery, 1);
}

static void *prepare(void) {
  struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO};
  sigaction(SIGILL, &action, NULL);
  sigaction(SIGSEGV, &action, NULL);
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  return mmap((void *)MAPPED, 4096, PROT_READ | PROT_WRITE, flags, -1, 0);
}
#endif

static void try(const char *name, long access(struct object *, long)) {
  raised = progress = 0, code = -1;
  if (!sigsetjmp(recovery, 1)) access(NULL, MAPPED);
  const char *signal = raised == SIGILL ? "SIGILL" : raised == SIGSEGV ? "SIGSEGV" : "nothing";
  printf("%s %s code=%d progress=%d\n", name, signal, code, progress);
}

int main(void) {
  if (prepare() != (void *)MAPPED) {
    fputs("the page cannot be mapped\n", stderr);
    return 1;
  }

#define TRY(name) long name(struct object *, long); try(#name, name);
  TRY(load) TRY(load_field) TRY(load_float) TRY(store) TRY(update) TRY(compare) TRY(atomic)
  TRY(last_in_guard) TRY(first_past_guard) TRY(load_mapped) TRY(store_mapped) TRY(index_mapped)
  TRY(mapped_then_near) TRY(after_call) TRY(after_nil_test) TRY(end_of_list)
  TRY(answer_then_access) TRY(used_on_one_side) TRY(gigabyte_then_near) TRY(before_nil)
}
