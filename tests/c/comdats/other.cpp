#include "shared.h"

void *other() {
  show(1);
  return (void *)choose;
}
