// Runs an image that another process links for it. Requests come on standard input, and each address
// that they ask for goes to standard error:
//
//   map SIZE ALIGN              zeroed memory
//   find NAME                   a symbol of the shared libraries, or 0
//   run CODE_SIZE MAIN          followed by the image's bytes

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

int main(void) {
  if (!dlopen("libm.so.6", RTLD_NOW | RTLD_GLOBAL) || !dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_GLOBAL)) return 100;
  char line[256], name[256], *image = NULL;
  size_t size = 0, align, code_size, entry;
  while (fgets(line, sizeof line, stdin)) {
    if (sscanf(line, "map %zu %zu", &size, &align) == 2) {
      // Low, and so far from the libraries.
      image = mmap((void *)0x20000000, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (image == MAP_FAILED || (uintptr_t)image % align) return 101;
      fprintf(stderr, "%zu\n", (size_t)image);
    } else if (sscanf(line, "find %255s", name) == 1) {
      fprintf(stderr, "%zu\n", (size_t)dlsym(RTLD_DEFAULT, name));
    } else if (sscanf(line, "run %zu %zu", &code_size, &entry) == 2) {
      if (fread(image, 1, size, stdin) != size || mprotect(image, code_size, PROT_READ | PROT_EXEC)) return 102;
      __builtin___clear_cache(image, image + code_size);
      return ((int (*)(void))(image + entry))();
    }
  }
  return 103;
}
