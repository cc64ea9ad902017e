// Lua: the compiler, the interpreter, errors, coroutines, strings, tables and the collector.
//
// Nothing printed depends on the order of a hash table, which Lua seeds from addresses.

#include "lauxlib.h"
#include "lualib.h"
#include "workload.h"

static const char *const chunks[] = {
    // Calls, closures and both kinds of number.
    "local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end\n"
    "local function counter() local n = 0 return function(...) n = n + select('#', ...) return n end end\n"
    "local count, bits, sum = counter(), 1, 0.0\n"
    "for i = 1, 300000 do\n"
    "  bits = (bits << 5 ~ bits >> 3 ~ i * 0x9e3779b97f4a7c15) + i // 7 - i % -5\n"
    "  sum = sum + math.sqrt(i) / (i % 9 + 1) + i * 0.25 // 3 count(i, nil)\n"
    "end\n"
    "print(fib(27), count(), bits, ('%.6f'):format(sum), math.mininteger // -1, -7.5 % 2, 2^63, 1 / 0)\n"
    "print(math.tointeger(2^53), math.maxinteger + 0.0 == math.maxinteger, tonumber('0x1.8p3'), '10' + 5)\n"
    "math.randomseed(42) print(math.random(1000), math.random(), math.ult(1, -1), math.fmod(-7, 3))",

    // Errors, each of which is a longjmp.
    "local caught = 0\n"
    "for i = 1, 30000 do\n"
    "  local ok, problem = pcall(function() if i % 3 > 0 then error({code = i}) end end)\n"
    "  if not ok then caught = caught + problem.code end\n"
    "end\n"
    "print(caught, pcall(function() local t = {} return t.a.b end))\n"
    "print(pcall(function() return 1 // 0 end)) print(pcall(string.rep)) print(load('x = = 1'))\n"
    "print(pcall(function() local function deep() return 1 + deep() end return deep() end))\n"
    "print(xpcall(function() return #5 end, debug.traceback))\n"
    "print(pcall(function()\n"
    "  local guard <close> = setmetatable({}, {__close = function(_, why) print('closed', why) end})\n"
    "  error('unwinding')\n"
    "end))",

    // Coroutines, with yields across pcall.
    "local function numbers(n) return coroutine.wrap(function() for i = 2, n do coroutine.yield(i) end end) end\n"
    "local function sift(p, source)\n"
    "  return coroutine.wrap(function() for n in source do if n % p ~= 0 then coroutine.yield(n) end end end)\n"
    "end\n"
    "local source, primes = numbers(400), {}\n"
    "for p in function() return source() end do primes[#primes + 1] = p source = sift(p, source) end\n"
    "local worker = coroutine.create(function(total)\n"
    "  for i = 1, 50000 do total = total + select(2, pcall(coroutine.yield, total)) end error(total, 0)\n"
    "end)\n"
    "local ok, last = true while ok do ok, last = coroutine.resume(worker, 3) end\n"
    "print(#primes, primes[#primes], last, coroutine.status(worker), coroutine.close(worker))",

    // Formatting, patterns, packing and UTF-8.
    "local lines = {}\n"
    "for i = 1, 15000 do\n"
    "  lines[i] = ('%5d|%-8s|%08.3f|%x|%q|%g|%a'):format(i, 'w' .. i % 97, i / 8, i * i, 'a\\n' .. i, i * 1e10, i / 4)\n"
    "end\n"
    "local text = table.concat(lines, '\\n')\n"
    "local words = 0 for word, digits in text:gmatch('(%a)(%d+)') do words = words + #digits end\n"
    "print(checksum(text), words, checksum(text:gsub('%b||', string.upper):reverse()), text:find('w96%s+|(%d+)'))\n"
    "print(string.unpack('<i3 >I8 d z s2', string.pack('<i3 >I8 d z s2', -2, 1 << 40, 0.1, 'zero', 'sized')))\n"
    "print(utf8.len('a\\u{e9}\\u{20ac}\\u{1f600}'), utf8.codepoint(utf8.char(0x7ff, 0x10ffff), 1, -1))",

    // Tables, metamethods, and functions saved as bytecode.
    "local list, seed = {}, 7\n"
    "for i = 1, 40000 do seed = seed * 1103515245 % 2147483647 list[i] = seed % 100000 end\n"
    "table.sort(list, function(a, b) return a > b end) table.insert(list, 5, 0) table.remove(list, 1)\n"
    "local map, total = {}, 0\n"
    "for i, n in ipairs(list) do map['k' .. n] = i map[n + 0.5] = n end\n"
    "for _, n in pairs(map) do total = total + n end\n"
    "local Point = {} Point.__index = Point\n"
    "local function point(x) return setmetatable({x = x}, Point) end\n"
    "function Point.__add(a, b) return point(a.x + b.x) end\n"
    "function Point.__lt(a, b) return a.x < b.x end\n"
    "function Point:__tostring() return '<' .. self.x .. '>' end\n"
    "local sum = point(0) for i = 1, 50000 do sum = sum + point(i) if point(1e9) < sum then goto done end end\n"
    "::done:: print(checksum(table.concat(list, ',')), total, sum, table.unpack(table.move(list, 1, 3, 2), 1, 4))\n"
    "print(load(string.dump(load('local a, b = ... return a * b + 0.5, \"kept\"')), 'saved', 'b')(6, 7))",

    // Both collectors, finalisers and weak tables.
    "local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end\n"
    "local function size(t) return t[1] and 1 + size(t[1]) + size(t[2]) or 1 end\n"
    "for _, mode in ipairs{'generational', 'incremental'} do\n"
    "  collectgarbage(mode)\n"
    "  local kept, nodes, finalised, weak = tree(12), 0, 0, setmetatable({}, {__mode = 'k'})\n"
    "  local function churn()\n"
    "    nodes = nodes + size(tree(8))\n"
    "    weak[setmetatable({}, {__gc = function() finalised = finalised + 1 end})] = {}\n"
    "  end\n"
    "  for i = 1, 200 do churn() end\n"
    "  weak[kept] = true collectgarbage() collectgarbage()\n"
    "  local left = 0 for _ in pairs(weak) do left = left + 1 end\n"
    "  print(mode, size(kept), nodes, finalised, left)\n"
    "end",
};

static int checksum_of_string(lua_State *lua) {
  size_t size;
  const char *text = luaL_checklstring(lua, 1, &size);
  lua_pushinteger(lua, (lua_Integer)checksum(EMPTY_CHECKSUM, text, size));
  return 1;
}

int main(void) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  lua_register(lua, "checksum", checksum_of_string);
  for (size_t i = 0; i < sizeof chunks / sizeof *chunks; i++) {
    if (luaL_loadbuffer(lua, chunks[i], strlen(chunks[i]), "=workload") || lua_pcall(lua, 0, 0, 0)) {
      fprintf(stderr, "chunk %zu: %s\n", i, lua_tostring(lua, -1));
      return 1;
    }
  }
  lua_close(lua);
}
