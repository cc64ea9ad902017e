// Runs a Mach-O executable on Linux. It does the part of dyld that the tests need: maps the segments,
// follows the chained fixups, binds imports to this process's C library, gives each thread its
// thread-local data, registers the unwind table, and calls the constructors and `main`.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct header { uint32_t magic, cpu[2], type, command_count, commands_size, flags, reserved; };
struct command { uint32_t kind, size, words[2]; };
struct section { char name[16], segment[16]; uint64_t address, size; uint32_t unused[4], flags, reserved[3]; };
struct segment {
  uint32_t kind, command_size;
  char name[16];
  uint64_t address, size, file_offset, file_size;
  uint32_t most_access, access, section_count, flags;
  struct section sections[];
};
struct fixups { uint32_t version, starts, imports, names, import_count, import_format; };
struct starts { uint32_t size; uint16_t page_size, format; uint64_t offset; uint32_t unused; uint16_t page_count, first[]; };

enum { SEGMENT = 0x19, MAIN = 0x80000028, CHAINED_FIXUPS = 0x80000034 };
enum { TERMINATORS = 0xa, THREAD_DATA = 0x11, THREAD_ZEROS = 0x12, INITIALIZER_OFFSETS = 0x16 };
enum { NO_CHAIN = 0xffff, IMPORT_WITH_ADDEND = 2, ROOM = 1 << 30, THREAD_ROOM = 1 << 16 };

// The linker's address for the start of the image, and where that really is.
static const uint64_t LINKED_AT = 1ull << 32;
static char *image;

void __register_frame(void *);

__attribute__((used, aligned(64))) static __thread char thread_data[THREAD_ROOM];
static char *first_thread_data;
static size_t thread_data_size;

// Given a descriptor, yields the thread's copy. Its callers count on it to keep their registers.
void find_thread_copy(void);
#ifdef __aarch64__
__asm__(".text; .p2align 2; find_thread_copy: ldr x16, [x0, 16]; mrs x0, tpidr_el0; add x0, x0, x16\n"
        "add x0, x0, :tprel_hi12:thread_data; add x0, x0, :tprel_lo12_nc:thread_data; ret");
#else
__asm__(".text; find_thread_copy: mov %fs:0, %rax; add 16(%rdi), %rax\n"
        "lea thread_data@tpoff(%rax), %rax; ret");
#endif

struct start { void *(*body)(void *), *argument; };

static void *enter_thread(void *given) {
  struct start *start = given;
  memcpy(thread_data, first_thread_data, thread_data_size);
  return start->body(start->argument);
}

static int create_thread(pthread_t *thread, pthread_attr_t *how, void *body(void *), void *argument) {
  struct start *start = malloc(sizeof *start);
  *start = (struct start){body, argument};
  return pthread_create(thread, how, enter_thread, start);
}

static char *import(const struct fixups *fixups, uint32_t number) {
  if (fixups->import_format > IMPORT_WITH_ADDEND) errx(1, "an import has a 64-bit addend");
  const uint32_t *entry = (uint32_t *)((char *)fixups + fixups->imports) + number * fixups->import_format;
  const char *name = (char *)fixups + fixups->names + (*entry >> 9);
  if (!strcmp(name, "__tlv_bootstrap")) return (char *)find_thread_copy;
  if (!strcmp(name, "_pthread_create")) return (char *)create_thread;
  char *address = *name == '_' ? dlsym(RTLD_DEFAULT, name + 1) : NULL;
  int is_weak = *entry >> 8 & 1;
  if (!address && !is_weak) errx(1, "nothing defines %s", name);
  return address + (fixups->import_format == IMPORT_WITH_ADDEND ? (int32_t)entry[1] : 0);
}

// Each word says what it is to become, and how many units of four bytes on the next one is.
static void follow_chain(const struct fixups *fixups, char *at) {
  for (uint64_t word, step = 1; step; at += step) {
    memcpy(&word, at, 8);
    step = 4 * (word >> 51 & 0xfff);
    char *address = word >> 63 ? import(fixups, word & 0xffffff) + (word >> 24 & 0xff)
                               : image + ((word & 0xfffffffff) - LINKED_AT);
    memcpy(at, &address, 8);
  }
}

static void fix_up(const struct fixups *fixups) {
  const uint32_t *segments = (uint32_t *)((char *)fixups + fixups->starts);
  for (uint32_t index = 1; index <= segments[0]; index++) {
    const struct starts *starts = (void *)((char *)segments + segments[index]);
    for (int page = 0; segments[index] && page < starts->page_count; page++) {
      if (starts->first[page] == NO_CHAIN) continue;
      follow_chain(fixups, image + starts->offset + page * starts->page_size + starts->first[page]);
    }
  }
}

static char *place(const struct section *section) { return image + (section->address - LINKED_AT); }

int main(int count, char **arguments) {
  int descriptor = open(arguments[1], O_RDONLY);
  char *file = mmap(NULL, lseek(descriptor, 0, SEEK_END), PROT_READ, MAP_PRIVATE, descriptor, 0);
  char *room = mmap(NULL, ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (file == MAP_FAILED || room == MAP_FAILED) err(1, "%s", arguments[1]);
  image = room + -(uintptr_t)room % (1 << 16);

  struct section initializers = {0}, terminators = {0};
  const struct header *header = (void *)file;
  const struct command *command = (void *)(header + 1);
  int (*entry)(int, char **) = NULL;
  for (uint32_t left = header->command_count; left--; command = (void *)((char *)command + command->size)) {
    const struct segment *segment = (void *)command;
    if (command->kind == MAIN) entry = (void *)(image + command->words[0]);
    if (command->kind == CHAINED_FIXUPS) fix_up((void *)(file + command->words[0]));
    if (command->kind != SEGMENT || segment->address < LINKED_AT) continue;

    char *start = image + (segment->address - LINKED_AT);
    mprotect(start, segment->size, PROT_READ | PROT_WRITE);
    memcpy(start, file + segment->file_offset, segment->file_size);
    __builtin___clear_cache(start, start + segment->file_size);
    if (mprotect(start, segment->size, segment->access)) err(1, "%.16s", segment->name);
    for (const struct section *each = segment->sections; each < segment->sections + segment->section_count; each++) {
      uint8_t type = each->flags;
      if (type == INITIALIZER_OFFSETS) initializers = *each;
      if (type == TERMINATORS) terminators = *each;
      if (!strcmp(each->name, "__eh_frame")) __register_frame(place(each));
      if (type != THREAD_DATA && type != THREAD_ZEROS) continue;
      if (!first_thread_data) first_thread_data = place(each);
      thread_data_size = place(each) + each->size - first_thread_data;
    }
  }
  if (thread_data_size > THREAD_ROOM) errx(1, "there is too much thread-local data");
  memcpy(thread_data, first_thread_data, thread_data_size);

  for (size_t i = 0; i < terminators.size / 8; i++) atexit(((void (**)(void))place(&terminators))[i]);
  for (size_t i = 0; i < initializers.size / 4; i++) ((void (*)(void))(image + ((uint32_t *)place(&initializers))[i]))();
  exit(entry(count - 1, arguments + 1));
}
