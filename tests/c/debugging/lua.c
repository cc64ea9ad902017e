// Runs a script, and reaches a checkpoint at some of the interpreter's allocations.

#include "lauxlib.h"
#include "lualib.h"
#include <stdlib.h>

static const char SCRIPT[] =
    "local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end\n"
    "local rows = {}\n"
    "for i = 1, 40 do rows[#rows + 1] = {key = fib(i % 9), text = ('%d:%5.2f'):format(i, i / 3)} end\n"
    "table.sort(rows, function(a, b) return a.key .. a.text < b.key .. b.text end)\n"
    "local words = coroutine.wrap(function()\n"
    "  for _, row in ipairs(rows) do coroutine.yield((row.text:gsub('%d', function(d) return d .. d end))) end\n"
    "end)\n"
    "for word in words do assert(not pcall(error, {word:upper():rep(3)})) end\n";

static volatile int allocations;

__attribute__((noinline)) void checkpoint(void) { allocations += 0; }

static void *allocate(void *user, void *block, size_t old_size, size_t size) {
    if (size == 0) {
        free(block);
        return NULL;
    }
    if (++allocations % 23 == 0)
        checkpoint();
    return realloc(block, size);
}

int main(void) {
    lua_State *state = lua_newstate(allocate, NULL);
    luaL_openlibs(state);
    int status = luaL_dostring(state, SCRIPT);
    lua_close(state);
    return status;
}
