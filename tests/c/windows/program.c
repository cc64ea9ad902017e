// Uses the functions and the data of library.c.

#define IMPORT __declspec(dllimport)

struct point { double x; long long y; };

IMPORT struct point apply(struct point, int(int));
IMPORT extern int counter;
// Called through the linker's stub.
void *address_of_apply(void);
#ifndef __MINGW32__
// MinGW's runtime imports data that is not marked.
IMPORT
#endif
extern const int table[];

int printf(const char *, ...);
void exit(int);

static int callback(int n) { return n * 10; }

int main(void) {
  counter++;
  struct point point = apply((struct point){2.5, 6}, callback);
  printf("%d %g %d %d %d\n", counter, point.x, (int)point.y, table[2], address_of_apply() == apply);
  exit(0);
}
