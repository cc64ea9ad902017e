// Variables of every kind, in registers, in spills and in the frame, at each call of `checkpoint`.

#include <stdbool.h>

enum colour { RED = -1, GREEN, BLUE = 70000 };
typedef struct { float x, y; } point;
struct mixed { signed char tag; short small; double real; };
struct flags { unsigned low : 3; int signed_bits : 7; unsigned long wide : 40; };
struct large { long words[5]; const char *name; };
union either { unsigned bits; float real; };

volatile long sink;
volatile int seed = 3;

__attribute__((noinline)) void checkpoint(void) { sink += 1; }

__attribute__((noinline)) long scalars(bool truth, signed char tiny, unsigned short small, int word, long wide,
                                       float single, double real, enum colour colour, const char *text) {
    static int calls = 40;
    calls += 1;
    bool is_larger = word > small;
    float half = single / 2;
    unsigned char wrapped = tiny * 100;
    __int128 huge = (__int128)wide << 70 | word;
    checkpoint();
    sink = is_larger + wrapped + (long)(huge >> 69) + (long)huge;
    wide -= word;
    half += real;
    checkpoint();
    return truth + tiny + small + wide + (long)(half + single) + colour + text[1] + calls;
}

__attribute__((noinline)) long aggregates(point corner, struct mixed mixed, struct large large) {
    struct flags flags = {5, -seed, 1ul << 39};
    union either either = {.real = corner.x};
    int grid[2][3] = {{1, 2, seed}, {4, 5, 6}};
    _Alignas(64) long aligned[2] = {seed, -seed};
    point moved = corner;
    moved.y += seed;
    checkpoint();
    moved.x = mixed.real;
    large.words[seed] = grid[0][seed - 1] + aligned[seed - 2];
    checkpoint();
    return flags.signed_bits + either.bits + moved.x + moved.y + mixed.tag + mixed.small + large.words[3];
}

// More values live across a call than any machine has registers for.
__attribute__((noinline)) double pressure(void) {
#define TEN(each, p) each(p##0) each(p##1) each(p##2) each(p##3) each(p##4) each(p##5) each(p##6) each(p##7) each(p##8) each(p##9)
#define DECLARE(n) long i##n = seed * n; double d##n = seed / (double)n; float f##n = seed * 0.5f + n;
#define ADD(n) +i##n * d##n + f##n
    TEN(DECLARE, 1) TEN(DECLARE, 2)
    checkpoint();
    return TEN(ADD, 1) TEN(ADD, 2);
}

static inline __attribute__((always_inline)) int inlined(int base, int step) {
    int sum = base + step;
    checkpoint();
    return sum * step;
}

// Each turn of a loop, and each way through a branch, has values of its own.
__attribute__((noinline)) int flow(int count) {
    int previous = 0, current = 1, dead = 7;
    for (int turn = 0; turn < count; turn++) {
        int next = previous + current;
        if (turn % 2)
            dead = next;
        else
            next += inlined(next, turn);
        checkpoint();
        previous = current;
        current = next;
    }
    dead = previous;
    checkpoint();
    return current;
}

__attribute__((noinline)) int dynamic(int length) {
    int before = length * 5;
    volatile char *bytes = __builtin_alloca(length);
    bytes[0] = bytes[length - 1] = 0;
    checkpoint();
    return length > 1 ? dynamic(length - 1) ^ (before + bytes[0]) : 0;
}

int main(void) {
    point corner = {seed, 2.5};
    struct mixed mixed = {-seed, 300, 0.125};
    struct large large = {{1, 2, 3, 4, 5}, "large"};
    sink = scalars(seed, -seed, 65535, 70000 + seed, -seed * 1000000000000, seed * 1.5f, seed / 4.0, BLUE, "text");
    sink = aggregates(corner, mixed, large);
    sink = pressure();
    sink = flow(seed + 2);
    sink = dynamic(seed);
    return 0;
}
