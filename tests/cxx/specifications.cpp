// Dynamic exception specifications, which are filters, and a thread that is unwound by force.
#include <cstdio>
#include <exception>
#include <pthread.h>

#pragma clang diagnostic ignored "-Wdeprecated-declarations"

struct Noisy {
    ~Noisy() { std::puts("~noisy"); }
};

__attribute__((noinline)) static void raise(int code) {
    if (code == 0) throw 1;
    if (code == 1) throw 'c';
    throw 1.5;
}

static void narrow(int code) throw(int) { raise(code); }

static void wide(int code) throw(char, int) {
    Noisy noisy;
    code == 2 ? narrow(code) : raise(code);
}

static void *exits(void *result) {
    Noisy noisy;
    pthread_exit(result);
}

int main() {
    std::set_unexpected([] { std::puts("unexpected"); throw 7; });
    for (int code = 0; code < 4; code++) {
        try {
            wide(code);
        } catch (int number) {
            std::printf("int %d\n", number);
        } catch (char letter) {
            std::printf("char %c\n", letter);
        }
    }
    pthread_t thread;
    pthread_create(&thread, nullptr, exits, nullptr);
    return pthread_join(thread, nullptr);
}
