// The driver maps a page at MAPPED, so an access at that offset from nil does not fault by itself.
enum { GUARD = 4096, MAPPED = 0x10000000 };

struct object {
  long first, second;
  double real;
  struct object *next;
  char bytes[];
};
enum { BYTES_OFFSET = __builtin_offsetof(struct object, bytes) };

extern volatile int progress;
extern struct object *valid;
long helper(void);
// Sets `progress`.
void record(int);
