/* A line that ends in a number runs that many times. */
void exit(int);
static volatile int sink;

static int square(int x) {
    return x * x; // 5
}

void unused(void) {
    sink = 1; // 0
}

static void leave(int status) {
    if (status >= 0) // 2
        exit(status); // 1
    sink = 2; // 1
}

__attribute__((destructor)) static void last(void) {
    sink = 3; // 1
}

int main(void) {
    for (int i = 0; i < 10; i++) { // 11
        if (i % 2) // 10
            sink = square(i); // 5
        else if (i > 100) // 5
            sink = 4; // 0
    }
    leave(-1); // 1
    leave(0); // 1
    sink = 5; // 0
}
