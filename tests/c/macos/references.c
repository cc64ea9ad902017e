// Each way to refer to a symbol, with a symbol of its own.

#define WEAK __attribute__((weak))
#define HIDDEN __attribute__((visibility("hidden")))
#define NOINLINE __attribute__((noinline))

#define ADDRESS(name) void *address_of_##name(void) { return (void *)&name; }
extern int imported; ADDRESS(imported)
extern WEAK int optional; ADDRESS(optional)
extern HIDDEN int hidden_import; ADDRESS(hidden_import)
int defined = 1; ADDRESS(defined)
int zeroed; ADDRESS(zeroed)
const int constant = 2; ADDRESS(constant)
static int internal = 3; ADDRESS(internal)
HIDDEN int hidden = 4; ADDRESS(hidden)
WEAK int replaceable = 5; ADDRESS(replaceable)
__attribute__((common)) int merged; ADDRESS(merged)
int imported_function(void); ADDRESS(imported_function)
int defined_function(void) { return 6; } ADDRESS(defined_function)
_Thread_local int thread_data = 7; ADDRESS(thread_data)
_Thread_local int thread_zero; ADDRESS(thread_zero)
extern _Thread_local int thread_import; ADDRESS(thread_import)
extern int unmangled __asm__("no_underscore"); ADDRESS(unmangled)

#define CALL(name) int call_##name(int x) { return name(x) + 1; }
int imported_callee(int); CALL(imported_callee)
WEAK int optional_callee(int); CALL(optional_callee)
NOINLINE int defined_callee(int x) { return x * 8; } CALL(defined_callee)
static NOINLINE int internal_callee(int x) { return x * 9; } CALL(internal_callee)
WEAK int replaceable_callee(int x) { return x * 10; } CALL(replaceable_callee)

extern int pointed_at[];
int *pointers[] = {pointed_at + 3, &defined};
int (*const functions[])(void) = {imported_function, defined_function};

__attribute__((constructor)) static void start(void) { imported++; }
