// Exceptions: matching, cleanups, rethrowing, and frames of another compiler in between.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string>

// In exceptions.peer.cpp.
void peer_throws(int code);
int peer_catches(void (*thrower)(int), int code);
void peer_passes(void (*thrower)(int), int code);

namespace {

#define OPAQUE __attribute__((noinline))

struct Noisy {
    const char *name;
    ~Noisy() { std::printf("~%s with %d in flight\n", name, std::uncaught_exceptions()); }
};

struct Left { long left = 1; virtual ~Left() = default; };
struct Right { long right = 2; virtual ~Right() = default; };
struct Both : Left, Right {};

OPAQUE void raise(int code) {
    Noisy noisy{"raise"};
    switch (code) {
    case 1: throw 42;
    case 2: throw 2.5;
    case 3: throw std::out_of_range("too far");
    case 4: throw Both{};
    case 5: throw "text";
    case 6: (void)std::string("short").at(9); break;
    case 7: peer_throws(code); break;
    }
}

OPAQUE void only_cleans(int code) {
    Noisy first{"first"}, second{"second"};
    raise(code);
    Noisy third{"third"};
}

OPAQUE void catches_one(int code) {
    Noisy noisy{"one"};
    try {
        only_cleans(code);
    } catch (double number) {
        std::printf("a double: %g\n", number);
    }
}

void matching() {
    for (int code = 0; code < 8; code++) {
        try {
            catches_one(code);
            std::puts("nothing");
        } catch (int number) {
            std::printf("an int: %d\n", number);
        } catch (const Right &right) {
            std::printf("a base at an offset: %ld\n", right.right);
        } catch (const std::logic_error &) {
            std::puts("a logic error");
        } catch (const std::exception &error) {
            std::printf("an exception: %s\n", error.what());
        } catch (...) {
            std::puts("something else");
        }
    }
}

// Its destructor throws and catches while another exception is on its way.
struct Busy {
    ~Busy() {
        try { raise(2); } catch (double) { std::puts("caught within a destructor"); }
    }
};

void rethrowing() {
    std::exception_ptr kept;
    try {
        try {
            Busy busy;
            raise(1);
        } catch (int &number) {
            number++;
            kept = std::current_exception();
            throw;
        }
    } catch (int number) {
        std::printf("again: %d\n", number);
    }
    try { std::rethrow_exception(kept); } catch (int number) { std::printf("kept: %d\n", number); }
}

volatile long seeds[16] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};

// It takes every register that a callee must give back.
OPAQUE long crowds(long depth) {
    long a = seeds[0] * depth, b = seeds[1] * depth, c = seeds[2] * depth, d = seeds[3] * depth;
    long e = seeds[4] * depth, f = seeds[5] * depth, g = seeds[6] * depth, h = seeds[7] * depth;
    double x = seeds[8] * 0.5, y = seeds[9] * 0.25, z = seeds[10] * 0.125;
    if (depth == 0) throw depth;
    long inner = crowds(depth - 1);
    return (a ^ inner) + b * inner + (c | inner) + d / inner + e % inner + (f & inner) + (g << inner) + (h >> inner) +
           long(x * inner + y / inner + (z - inner));
}

OPAQUE long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
    return a % 3 ? crowds(b & 3) : a + b + c + d + e + f + g + h + i + j;
}

void surviving(int size) {
    long a = seeds[0], b = seeds[1], c = seeds[2], d = seeds[3], e = seeds[4], f = seeds[5], g = seeds[6];
    double x = seeds[7], y = seeds[8], z = seeds[9];
    char room[size];
    alignas(64) long aligned[2] = {seeds[10], seeds[11]};
    for (int round = 0; round < 7; round++) {
        std::snprintf(room, size, "round %d", round);
        try {
            a += round, x *= 1.5;
            g += many(round, a, b, c, d, e, f, g, aligned[0], aligned[1]);
            b += a, y += x;
        } catch (long) {
            c += b, d ^= c, e += d, f -= e, z += y;
            aligned[round & 1] += f;
        }
        std::printf("%s: %ld %ld %ld %ld %ld %ld %ld %g %g %g\n", room, a, b, c, d, e, f, g, x, y, z);
    }
}

int attempts;
OPAQUE void fails_at_first() {
    if (++attempts < 4) throw attempts;
}

// The call is outside the loop that its handler closes, and still writes what the loop reads.
void retrying() {
    for (attempts = 0;;) {
        std::printf("attempt %d\n", attempts);
        try { fails_at_first(); break; } catch (...) {}
    }
}

void crossing() {
    std::printf("the peer caught %d\n", peer_catches(only_cleans, 1));
    try {
        peer_passes(only_cleans, 3);
    } catch (const std::exception &error) {
        std::printf("through the peer: %s\n", error.what());
    }
}

OPAQUE void promises_not_to() noexcept { raise(1); }

} // namespace

int main() {
    matching();
    rethrowing();
    surviving(seeds[5] + 8);
    retrying();
    crossing();
    std::set_terminate([] { std::puts("terminated"); std::exit(0); });
    try { promises_not_to(); } catch (...) {}
    return 1;
}
