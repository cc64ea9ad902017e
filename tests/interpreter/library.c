/* Uses each part of the interpreter's C library, and prints what it finds. */

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Keeps the compiler from making a call itself. */
#define OPAQUE(value) ({ __typeof__((value) + 0) volatile copy = (value); copy; })

static void report(const char *format, ...) {
    char text[16];
    va_list list, again;
    va_start(list, format);
    va_copy(again, list);
    vprintf(format, list);
    int length = vsnprintf(text, sizeof text, format, again);
    printf(" cut to [%s] from %d\n", text, length);
    va_end(again);
    va_end(list);
}

static void print_numbers(void) {
    static const char *const fields[] = {"", "8", "-8", "08", "+", " ", "#", ".0", "#.0", "+012.4", "-#9.3", ".17"};
    static const long integers[] = {0, 1, -1, 255, 70000, INT_MIN, LONG_MAX, LONG_MIN};
    static const char *const integer_kinds[] = {"d", "hhi", "hu", "o", "x", "lX", "lld", "zu"};
    static const double floats[] = {0.0, -0.0, 0.5, 2.5, 1e-5, 0.0001, 999999.5, 100000, 1e6, -123.456, 1e300, 5e-324, INFINITY, NAN};
    char format[24];
    for (size_t field = 0; field < COUNT(fields); field++) {
        for (size_t kind = 0; kind < COUNT(integer_kinds); kind++) {
            sprintf(format, "[%%%s%s]", fields[field], integer_kinds[kind]);
            for (size_t i = 0; i < COUNT(integers); i++) printf(format, integers[i]);
            puts(format);
        }
        for (const char *kind = "feEgGaA"; *kind; kind++) {
            snprintf(format, sizeof format, "[%%%s%c]", fields[field], *kind);
            for (size_t i = 0; i < COUNT(floats); i++) {
                /* With `#`, glibc drops the zeros of a number that rounds up to an exponent. */
                if (!(strchr(format, '#') && floats[i] == 999999.5)) printf(format, floats[i]);
            }
            puts(format);
        }
    }
    report("%*d|%-*.*s|%3c|%%|%p|%.*f", -4, 7, 6, 2, "größe", 'x', (void *)0, -1, 1.5);
}

static void read_numbers(void) {
    static const char *const texts[] = {"42", " \t-17x", "+0x1F", "0x", "0755", "z", "", "-", "--1",
        "9223372036854775808", "-9223372036854775809", "18446744073709551616"};
    static const char *const float_texts[] = {"1.5", " -.25e+2,", "7e", "1e999", "inf", "-Infinity", "nan", ".", "5."};
    char *end;
    for (size_t i = 0; i < COUNT(texts); i++) {
        errno = 0;
        long number = strtol(texts[i], &end, 0);
        printf("%ld [%s] %d", number, end, errno == ERANGE);
        printf(" %lu %lu %ld\n", strtoul(texts[i], NULL, 10), strtoul(texts[i], NULL, 36), atol(texts[i]));
    }
    for (size_t i = 0; i < COUNT(float_texts); i++) {
        double number = strtod(float_texts[i], &end);
        printf("%g [%s]\n", number, end);
    }
}

static int sign(int number) { return (number > 0) - (number < 0); }

static void use_strings(void) {
    const char *text = OPAQUE("needle in a haystack"), *other = OPAQUE("needles");
    char buffer[40];
    printf("%zu %zu %zu %zu\n", strlen(text), strnlen(text, 4), strspn(text, other), strcspn(text, OPAQUE("ka")));
    printf("%d %d %d\n", sign(strcmp(text, other)), sign(strncmp(text, other, 6)), sign(memcmp(other, text, OPAQUE(7))));
    printf("[%s] [%s] [%s]\n", strchr(text, 'a'), strrchr(text, 'a'), strchr(text, OPAQUE(0)));
    printf("[%s] [%s] %d\n", strstr(text, OPAQUE("hay")), strpbrk(text, OPAQUE("yi")), !strstr(text, other));
    printf("[%s] %d\n", (char *)memchr(text, 'h', 20), !memchr(text, 'h', 5));
    puts(strncat(strcat(strcpy(buffer, other), text + 6), other, 2));
    strncpy(buffer, other, OPAQUE(10));
    fwrite(buffer, 2, 6, stdout);
    for (int c = EOF; c < 256; c++) {
        printf("%d%d%d%d%d%d", !isalnum(c), !isalpha(c), !isblank(c), !iscntrl(c), !isdigit(c), !isgraph(c));
        printf("%d%d%d%d%d%d", !islower(c), !isprint(c), !ispunct(c), !isspace(c), !isupper(c), !isxdigit(c));
        printf(" %d %d %d\n", tolower(c), toupper(c), !(isdigit)(c));
    }
}

struct entry { int key, order; };

static int by_key(const void *x, const void *y) {
    return ((const struct entry *)x)->key - ((const struct entry *)y)->key;
}

static void sort_and_search(void) {
    int (*volatile compare)(const void *, const void *) = by_key;
    __typeof__(bsearch) *volatile search = bsearch;
    struct entry *entries = calloc(1, sizeof *entries);
    assert(entries->key == 0);
    for (int count = 1; count < 20; count++) {
        entries = realloc(entries, count * sizeof *entries);
        entries[count - 1] = (struct entry){count * 37 % 23, count};
        qsort(entries, count, sizeof *entries, compare);
        struct entry wanted = {count, 0}, *found = search(&wanted, entries, count, sizeof wanted, compare);
        for (int i = 0; i < count; i++) printf("%d ", entries[i].order);
        printf("| %d\n", found ? found->order : -1);
    }
    free(entries);
    printf("%d\n", OPAQUE((char *)malloc(OPAQUE((size_t)-1))) == NULL);
}

static void do_math(void) {
    double x = OPAQUE(0.75), y = OPAQUE(-2.5);
    printf("%.12g %.12g %.12g %.12g\n", sin(x), atan2(x, y), pow(x, y), log(x) + exp(y));
    printf("%g %g %g %g %g\n", floor(y), round(y), rint(y), fmod(y, x), hypot(x, y));
    int power;
    double whole, fraction = frexp(y, &power), rest = modf(y, &whole);
    printf("%g %d %g %g %g %ld %ld\n", fraction, power, rest, whole, ldexp(x, power), lround(y), lrint(y));
    printf("%.5g %.5g %d\n", cosf(x), powf(x, y), abs(OPAQUE(-3)));
}

static void say_goodbye(void) { fputs("goodbye\n", stdout); }

int main(void) {
    atexit(say_goodbye);
    print_numbers();
    read_numbers();
    use_strings();
    sort_and_search();
    do_math();
    fprintf(stdout, "%d\n", getchar());
}
