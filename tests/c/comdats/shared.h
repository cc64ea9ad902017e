// What C++ defines in every object that uses it.

extern "C" int printf(const char *, ...);

inline int doubled(int x) { return 2 * x; }

// A jump table, and an entry in the trap table.
[[gnu::noinline]] inline int choose(int x, int y) {
  switch (x) {
    case 0: return y + 9;
    case 1: return y * 3;
    case 2: return y - 2;
    case 3: return y ^ 5;
    case 4: return y << 2;
    case 5: return y / 7;
    case 6: return -y;
  }
  __builtin_trap();
}

// Labels, which a datum in another comdat refers to.
[[gnu::noinline]] inline int leap(int x) {
  static void *const places[] = {&&even, &&odd};
  goto *places[x & 1];
even:
  return 10;
odd:
  return 20;
}

// A datum with its guard.
inline int next() {
  static int count = choose(2, 2);
  return ++count;
}

// A constructor that goes with a datum, and so runs once.
inline int starts;
inline int started = printf("started %d\n", ++starts);

inline volatile char marker[] = "\1Marker\2";

// Constructors and destructors that are aliases of each other, in comdats that no symbol is named after.
template <int N> struct Counter {
  int base;
  Counter(int start) : base(start) {}
  virtual int get() { return base + N; }
};
template struct Counter<1>;

inline void show(int x) {
  Counter<1> counter(10 * x), *volatile pointer = &counter;
  int count = next();
  printf("%d %d %d %d %d\n", doubled(x), count, choose(4, marker[0]), pointer->get(), leap(x));
}

void *other();
