#include <cstdio>
#include <stdexcept>
#include <string>

void peer_throws(int code) { throw std::runtime_error("peer " + std::to_string(code)); }

int peer_catches(void (*thrower)(int), int code) {
    try { thrower(code); } catch (int number) { return number; }
    return 0;
}

void peer_passes(void (*thrower)(int), int code) {
    struct Noisy { ~Noisy() { std::puts("~peer"); } } noisy;
    thrower(code);
}
