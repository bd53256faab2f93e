/* Added by `loopwright instrument`. The file's own text follows, on its own line numbers.
 *
 * Nothing here may disturb that text or its run. So it includes no header that reads a feature macro, every name has a
 * prefix, and rows go out by bare system calls: no buffer, no allocation, and no descriptor that stays open. */
#if !defined __linux__ || defined __mips__ || defined __sparc__ || defined __alpha__ || defined __hppa__
#error "This copy records its tables only on Linux, on x86, ARM, RISC-V, PowerPC or s390."
#endif
#include <sys/syscall.h>

extern long lw_system(long, ...) __asm__("syscall");
extern char *lw_getenv(const char *) __asm__("getenv");
extern int *lw_errno(void) __asm__("__errno_location");

__extension__ typedef unsigned long long lw_value;
struct lw_table {
    /* lw_kinds has a letter a column: signed, unsigned or pointer. */
    const char *lw_name, *lw_header, *lw_kinds, *lw_listing_name, *lw_listing;
    unsigned long lw_visits;
};
enum { LW_HERE = -100, LW_CREATE = 01 | 0100 | 02000000, LW_ONLY_NEW = 0200, LW_APPEND = 02000, LW_FROM_END = 2 };
enum { LW_EVERY_ROW = 512, LW_MOST_BYTES = 1048576, LW_PATH = 1024, LW_NAME = 256, LW_ROW = 64 * 22 };

static char lw_folder[LW_PATH];

static char *lw_copy(char *lw_to, const char *lw_from, char *lw_end) {
    while (*lw_from && lw_to < lw_end) *lw_to++ = *lw_from++;
    *lw_to = 0;
    return lw_to;
}

/* The folder is settled before main, which may change the directory or the environment. */
__attribute__((constructor)) static void lw_start(void) {
    int lw_saved = *lw_errno();
    const char *lw_given = lw_getenv("LOOPWRIGHT_TRACE");
    char *lw_at = lw_folder, *lw_end = lw_folder + LW_PATH - 1;
    if (lw_given && *lw_given) {
        if (*lw_given != '/' && lw_system(__NR_getcwd, lw_folder, (long)LW_PATH) > 0) {
            while (*lw_at) lw_at++;
            lw_at = lw_copy(lw_at, "/", lw_end);
        }
        if (lw_copy(lw_copy(lw_at, lw_given, lw_end), "/", lw_end) == lw_end) *lw_folder = 0;
        for (lw_at = lw_folder; *lw_at; lw_at++)
            if (*lw_at == '/' && lw_at > lw_folder) {
                *lw_at = 0;
                lw_system(__NR_mkdirat, (long)LW_HERE, lw_folder, 0777L);
                *lw_at = '/';
            }
    }
    *lw_errno() = lw_saved;
}

static long lw_open(const char *lw_name, long lw_flags) {
    char lw_path[LW_PATH + LW_NAME], *lw_end = lw_path + sizeof lw_path - 1;
    lw_copy(lw_copy(lw_path, lw_folder, lw_end), lw_name, lw_end);
    return lw_system(__NR_openat, (long)LW_HERE, lw_path, lw_flags, 0666L);
}

static void lw_write(long lw_file, const char *lw_text) {
    const volatile char *lw_end = lw_text;
    while (*lw_end) lw_end++;
    lw_system(__NR_write, lw_file, lw_text, (long)(lw_end - lw_text));
}

static char *lw_cell(char *lw_to, char lw_kind, lw_value lw_number) {
    char lw_digits[24], *lw_at = lw_digits + 23;
    unsigned lw_base = lw_kind == 'p' ? 16 : 10;
    if (lw_kind == 'p') lw_to = lw_copy(lw_to, lw_number ? "0x" : "null", lw_to + 4);
    if (lw_kind == 'p' && !lw_number) return lw_to;
    if (lw_kind == 's' && lw_number >> 63) {
        *lw_to++ = '-';
        lw_number = ~lw_number + 1;
    }
    *lw_at = 0;
    do *--lw_at = "0123456789abcdef"[lw_number % lw_base];
    while (lw_number /= lw_base);
    return lw_copy(lw_to, lw_at, lw_to + 20);
}

/* Every visit at first, and then about 64 of each doubling. The step is odd, so that it favours no parity. */
static int lw_wanted(struct lw_table *lw_of) {
    unsigned long lw_visit, lw_step = 1;
    if (!*lw_folder) return 0;
    lw_visit = __atomic_fetch_add(&lw_of->lw_visits, 1, __ATOMIC_RELAXED);
    if (lw_visit < LW_EVERY_ROW) return 1;
    while (lw_step <= lw_visit / 128) lw_step *= 2;
    return lw_visit % (lw_step + 1) == 0;
}

/* Each column gives two arguments: whether it has a value, and the value. */
__attribute__((unused)) static int lw_row(struct lw_table *lw_of, ...) {
    char lw_line[LW_ROW + 2], *lw_at = lw_line;
    const char *lw_kind;
    int lw_saved = *lw_errno();
    long lw_file = lw_open(lw_of->lw_name, LW_CREATE | LW_APPEND), lw_size, lw_listing;
    __builtin_va_list lw_cells;
    __builtin_va_start(lw_cells, lw_of);
    for (lw_kind = lw_of->lw_kinds; *lw_kind; lw_kind++) {
        int lw_present = __builtin_va_arg(lw_cells, int);
        lw_value lw_number = __builtin_va_arg(lw_cells, lw_value);
        if (lw_present) lw_at = lw_cell(lw_at, *lw_kind, lw_number);
        *lw_at++ = lw_kind[1] ? ',' : '\n';
    }
    __builtin_va_end(lw_cells);
    *lw_at = 0;
    if (lw_file >= 0) {
        lw_size = lw_system(__NR_lseek, lw_file, 0L, (long)LW_FROM_END);
        if (lw_size == 0) {
            lw_write(lw_file, lw_of->lw_header);
            lw_listing = lw_open(lw_of->lw_listing_name, LW_CREATE | LW_ONLY_NEW);
            if (lw_listing >= 0) {
                lw_write(lw_listing, lw_of->lw_listing);
                lw_system(__NR_close, lw_listing);
            }
        }
        if (lw_size + (lw_at - lw_line) <= LW_MOST_BYTES) lw_write(lw_file, lw_line);
        lw_system(__NR_close, lw_file);
    }
    *lw_errno() = lw_saved;
    return 0;
}
