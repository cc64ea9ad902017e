// Accesses that `driver.c` makes through a nil pointer. Each sets `progress` to 1 before the access
// that must trap, and to 2 after it.

#include "accesses.h"

#define ACCESS(name, statement)                                                                    \
  long name(struct object *p, long index) {                                                        \
    long result = 0;                                                                               \
    progress = 1;                                                                                  \
    statement;                                                                                     \
    progress = 2;                                                                                  \
    return result;                                                                                 \
  }

ACCESS(load, result = p->first)
ACCESS(load_field, result = p->second)
ACCESS(load_float, result = p->real * 2)
ACCESS(store, p->second = index)
ACCESS(update, p->second += 3)
ACCESS(compare, if (p->second > 5) result = helper())
ACCESS(atomic, result = __atomic_fetch_add(&p->first, 1, __ATOMIC_SEQ_CST))
ACCESS(last_in_guard, result = p->bytes[GUARD - 1 - BYTES_OFFSET])
ACCESS(first_past_guard, result = p->bytes[GUARD - BYTES_OFFSET])
ACCESS(before_nil, result = ((long *)p)[-1])
ACCESS(load_mapped, result = p->bytes[MAPPED - BYTES_OFFSET])
ACCESS(store_mapped, p->bytes[MAPPED - BYTES_OFFSET] = 1)
ACCESS(index_mapped, result = p->bytes[index])
ACCESS(mapped_then_near, result = p->bytes[MAPPED - BYTES_OFFSET] + p->first)
ACCESS(after_call, result = helper(); result += p->first)
ACCESS(after_nil_test, if (!p) helper(); result = p->first)
ACCESS(answer_then_access, record(p == 0); result = p->first)
// LLVM's optimiser would move the load, and so the check, into the branch.
__attribute__((optnone, noinline)) long used_on_one_side(struct object *, long);
ACCESS(used_on_one_side, long first = p->first; if (index == 0) result = first)
ACCESS(gigabyte_then_near, result = p->bytes[1 << 30] + p->first)
ACCESS(end_of_list, for (struct object *at = valid; index--; at = at->next) result += at->first)
