// Holds the functions of frames.c to what Windows demands of a frame.
//
// Each runs an instruction at a time, and at every one the system's unwinder must find the caller with
// all its registers. Each also runs on a stack that grows only through its guard page.

#include <setjmp.h>
#include <stdio.h>
#include <windows.h>

enum { PAGE = 4096, TRAP_FLAG = 0x100 };
#define PRESERVED(X) X(Rbx) X(Rbp) X(Rsi) X(Rdi) X(R12) X(R13) X(R14) X(R15)
#define PRESERVED_VECTORS(X) X(Xmm6) X(Xmm7) X(Xmm8) X(Xmm9) X(Xmm10) X(Xmm11) X(Xmm12) X(Xmm13) X(Xmm14) X(Xmm15)

long long opaque(long long value) { return value; }

static int (*volatile subject)(int);
static volatile int is_inside, steps;
// The registers that the caller had, and the marked ones that the subject was given.
static CONTEXT original, marked;

static void fail(const char *what, const CONTEXT *at) {
  fprintf(stderr, "%s, %lld bytes from the function's start\n", what, at->Rip - (DWORD64)subject);
  exit(1);
}

static void enter(CONTEXT *now) {
  DWORD64 mark = 0x1234567812345678;
  original = *now;
#define MARK(name) now->name = mark++;
#define MARK_VECTOR(name) MARK(name.Low) MARK(name.High)
  PRESERVED(MARK) PRESERVED_VECTORS(MARK_VECTOR)
  marked = *now;
  marked.Rip = *(DWORD64 *)now->Rsp, marked.Rsp += 8;
}

static void check_unwinding(const CONTEXT *now) {
  CONTEXT frame = *now;
  while (frame.Rsp < marked.Rsp) {
    DWORD64 base, establisher;
    void *data;
    RUNTIME_FUNCTION *entry = RtlLookupFunctionEntry(frame.Rip, &base, NULL);
    if (entry) RtlVirtualUnwind(0, base, frame.Rip, entry, &frame, &data, &establisher, NULL);
    // Only a function that leaves the stack alone may lack an entry.
    else frame.Rip = *(DWORD64 *)frame.Rsp, frame.Rsp += 8;
  }
#define CHECK(name) if (memcmp(&frame.name, &marked.name, sizeof frame.name)) fail("unwinding loses " #name, now);
  CHECK(Rip) CHECK(Rsp) PRESERVED(CHECK) PRESERVED_VECTORS(CHECK)
}

static jmp_buf after_skip;
static volatile int is_skipping;

static LONG on_exception(EXCEPTION_POINTERS *exception) {
  CONTEXT *now = exception->ContextRecord;
  if (is_skipping) longjmp(after_skip, 1);
  if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_SINGLE_STEP) fail("it crashes", now);
  if (now->Rip == (DWORD64)subject) enter(now), is_inside = 1;
  if (is_inside) check_unwinding(now), steps++;
  now->EFlags |= TRAP_FLAG;
  if (is_inside && now->Rip == marked.Rip) {
#define RESTORE(name) now->name = original.name;
    PRESERVED(RESTORE) PRESERVED_VECTORS(RESTORE)
    is_inside = 0, now->EFlags &= ~TRAP_FLAG;
  }
  return EXCEPTION_CONTINUE_EXECUTION;
}

// Wine gives a thread its whole stack at once. This takes back what Windows would not have given yet.
static char *shrink_stack(void) {
  MEMORY_BASIC_INFORMATION stack;
  VirtualQuery(&stack, &stack, sizeof stack);
  char *guard = (char *)stack.BaseAddress - 2 * PAGE, *bottom = (char *)stack.AllocationBase + 4 * PAGE;
  VirtualFree(bottom, guard - bottom, MEM_DECOMMIT);
  VirtualAlloc(guard, PAGE, MEM_COMMIT, PAGE_READWRITE | PAGE_GUARD);
  return guard;
}

static void try(const char *name, int function(int), int result) {
  fprintf(stderr, "%s\n", name), fflush(stderr);
  subject = function, steps = 0;
  shrink_stack();
  int guarded = subject(3);
  __writeeflags(__readeflags() | TRAP_FLAG);
  int stepped = subject(3);
  if (guarded != result || stepped != result) fail("its result is wrong", &original);
  if (steps < 3) fail("it was not stepped through", &original);
}

int main(void) {
  AddVectoredExceptionHandler(1, on_exception);
  if (!setjmp(after_skip)) {
    volatile char *guard = shrink_stack();
    is_skipping = 1, guard[-1] = 0;
    fputs("a skipped guard page goes unnoticed\n", stderr);
    return 1;
  }
  is_skipping = 0;

#define TRY(name, result) int name(int); try(#name, name, result);
  TRY(leaf, 4) TRY(pushes, 30) TRY(floats, 344058) TRY(floats_and_three_pages, 344058)
  TRY(floats_and_many_pages, 344058) TRY(floats_and_array, 344058) TRY(frame_of_80, 6)
  TRY(frame_of_200, 6) TRY(frame_of_4096, 6) TRY(frame_of_8192, 6) TRY(frame_of_16000, 6)
  TRY(frame_of_70000, 6) TRY(frame_of_600000, 6) TRY(large_leaf, 3) TRY(aligned, 6)
  TRY(variadic, 31) TRY(copies, 7) TRY(switches, 1)
  puts("done");
}
