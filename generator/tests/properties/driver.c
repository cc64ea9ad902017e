// Runs each program of a table, and prints a line of its observed data and of how it ended.

#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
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

enum { OBSERVED_SIZE = 112 };

extern const struct program {
  void (*run)(void *);
  const unsigned char *observed[3];
} programs[];

extern const struct trap {
  int32_t address;
  uint32_t code;
  int32_t file;
  uint32_t line, column;
} __start_planish_traps[], __stop_planish_traps[];

static sigjmp_buf recovery;
static volatile uintptr_t raised_at;

static void recover(int signal, siginfo_t *info, void *context) {
  raised_at = PROGRAM_COUNTER(((ucontext_t *)context)->uc_mcontext);
  siglongjmp(recovery, signal);
}

static void print_data(const struct program *program) {
  for (int datum = 0; datum < 3; datum++) {
    for (int index = 0; index < OBSERVED_SIZE; index++) printf("%02x", program->observed[datum][index]);
  }
}

static void print_trap(void) {
  for (const struct trap *trap = __start_planish_traps; trap < __stop_planish_traps; trap++) {
    if ((uintptr_t)&trap->address + trap->address != raised_at) continue;
    const char *file = trap->file ? (const char *)((uintptr_t)&trap->file + trap->file) : "";
    printf("\t%u\t%s\t%u\t%u\n", trap->code, file, trap->line, trap->column);
    return;
  }
  puts("\tcrashed where no check is");
}

static void run(const struct program *program) {
  if (sigsetjmp(recovery, 1) == 0) {
    program->run(NULL);
    print_data(program);
    puts("\treturned");
  } else {
    print_data(program);
    print_trap();
  }
}

int main(void) {
  struct sigaction action = {.sa_sigaction = recover, .sa_flags = SA_SIGINFO};
  sigaction(SIGILL, &action, NULL);
  sigaction(SIGSEGV, &action, NULL);
  sigaction(SIGBUS, &action, NULL);
  for (const struct program *program = programs; program->run; program++) run(program);
}
