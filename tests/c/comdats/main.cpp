#include "shared.h"

int main() {
  void *theirs = other();
  show(2);
  printf("same %d %d\n", theirs == (void *)choose, starts);
}
