// A DLL, for program.c. Neither uses a header or needs start-up code.

#define EXPORT __declspec(dllexport)

struct point { double x; long long y; };

EXPORT int counter = 100;
EXPORT const int table[] = {10, 20, 30};

EXPORT struct point apply(struct point point, int callback(int)) {
  counter += callback(1);
  return (struct point){point.x + 1, -point.y};
}

EXPORT void *address_of_apply(void) { return apply; }
