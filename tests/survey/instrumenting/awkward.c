#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EACH(item, list) for (item = (list); item; item = item->next)
#define REPEAT(times, what) do { int left = (times); while (left--) what; } while (0)
#define SAME(x) x
#define GIVE_UP return -1;

typedef struct item { int key; unsigned flag : 1; union { int whole; float part; }; struct item *next; } item;
struct pair { int low, high; };
static int calls;
static jmp_buf escape;

static int open(int close) { return close + 1; }
static void drop(item *gone) { free(gone); }

static int braceless(int n) {
    int sum = 0, i = 0;
    if (n > 2) while (i < n) if (i++ % 2) continue; else sum += __LINE__; else do sum--; while (++i < 3);
    for (;;) if (++i > 9) break;
    if (sum < 0) return SAME(sum); else return calls++, sum;
}

static int duff(int count) {
    int rounds = (count + 2) / 3, done = 0;
    switch (count % 3) {
    case 0: do { done++; __attribute__((fallthrough));
    case 2:      done++; __attribute__((fallthrough));
    case 1:      done++;
            } while (--rounds > 0);
    }
    return done;
}

static int skipping(int n) {
    int late, i = 0;
    if (n % 2) goto inside;
    late = 1;
    while (i < n) {
    inside:
        i++;
    }
    if (n > 100) GIVE_UP
    return n % 2 ? i : late;
}

static int past_the_end(const struct pair *at, const struct pair *end) {
    int width = 0;
    for (; at < end; at++) width += at->high - at->low;
    return width;
}

static int after_freeing(void) {
    item *one = malloc(sizeof *one), *alias = one;
    int i, sum;
    one->key = 7;
    sum = alias->key;
    drop(one);
    for (i = 0; i < 3; i++) sum += i;
    return sum;
}

static int out_of_scope(void) {
    struct pair *kept;
    int i, sum;
    { struct pair brief = {1, 2}; kept = &brief; sum = kept->low; }
    for (i = 0; i < 3; i++) sum += i;
    return sum;
}

static void fill(item *blank, int n) {
    for (int i = 0; i < n; i++) { blank->key = i; calls += blank->key; }
}

static int shadowed(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) { double n = 0.5; int sum; for (int j = 0; j < 2; j++) { sum = j; calls += sum + (n > 1); } }
    return sum;
}

static int by_macro(item *list) {
    item *each;
    int sum = 0;
    EACH(each, list) { assert(each->key >= 0); sum += each->key + each->flag + each->whole; }
    REPEAT(2, sum++);
    return sum;
}

static struct pair widest(int count, ...) {
    struct pair found = {0, 0};
    va_list rest;
    va_start(rest, count);
    while (count--) found.high += va_arg(rest, int);
    va_end(rest);
    return found;
}

static bool jumps(int n) {
    if (setjmp(escape)) return true;
    while (n > 0) longjmp(escape, 1);
    return false;
}

int main(void) {
    item last = {2, 1, {5}, NULL}, first = {1, 0, {4}, &last}, *blank = malloc(sizeof *blank);
    struct pair *pairs = calloc(3, sizeof *pairs);
    errno = EDOM;
    for (int n = 1; n < 6; n++) calls += braceless(n) + duff(n) + skipping(n) + shadowed(n);
    printf("%d %d %s %s\n", errno == EDOM, __LINE__, __FILE__, strchrnul(__func__, 'i'));
    fill(blank, 3);
    printf("%d %d %d\n", past_the_end(pairs, pairs + 3), after_freeing(), out_of_scope());
    printf("%d %d %d %d %d\n", by_macro(&first), widest(2, 3, 4).high, jumps(1), open(1), calls);
    free(pairs);
    free(blank);
    return 3;
}
