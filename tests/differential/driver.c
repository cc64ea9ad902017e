// Reads records, passes each to the probe that it names, and writes it back, marked if that trapped.

#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>

extern void (*const probes[])(unsigned char *record);

static struct {
  _Alignas(16) unsigned char record[192];
  union {
    uint64_t probe;
    uint64_t has_trapped;
  };
} message;

static sigjmp_buf recovery;

static void recover(int signal) { siglongjmp(recovery, signal); }

int main(void) {
  sigaction(SIGILL, &(struct sigaction){.sa_handler = recover, .sa_flags = SA_NODEFER}, NULL);
  while (fread(&message, sizeof message, 1, stdin) == 1) {
    if (sigsetjmp(recovery, 0) == 0) {
      probes[message.probe](message.record);
      message.has_trapped = 0;
    } else {
      message.has_trapped = 1;
    }
    fwrite(&message, sizeof message, 1, stdout);
  }
}
