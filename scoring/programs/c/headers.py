"""What the standard headers declare, as on Linux. A file's own names come first."""

from functools import cache

from scoring.integers import TYPES, DataModel, IntegerType, in_model

# C's own headers and the usual ones of POSIX and glibc. One that is not found is no loss.
STANDARD = frozenset(
    f"{name}.h"
    for name in """alloca assert complex ctype endian errno fcntl features fenv float inttypes iso646 limits locale
    malloc math memory setjmp signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string
    strings sys/types tgmath threads time uchar unistd wchar wctype""".split()  # noqa: SIM905
)

_ERRORS = {
    **dict(
        enumerate(
            """EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD EAGAIN ENOMEM EACCES EFAULT ENOTBLK EBUSY
            EEXIST EXDEV ENODEV ENOTDIR EISDIR EINVAL ENFILE EMFILE ENOTTY ETXTBSY EFBIG ENOSPC ESPIPE EROFS EMLINK
            EPIPE EDOM ERANGE EDEADLK ENAMETOOLONG ENOLCK ENOSYS ENOTEMPTY ELOOP""".split(),  # noqa: SIM905
            1,
        )
    ),
    **{61: "ENODATA", 71: "EPROTO", 74: "EBADMSG", 75: "EOVERFLOW", 84: "EILSEQ", 90: "EMSGSIZE", 95: "ENOTSUP"},
    **{105: "ENOBUFS", 110: "ETIMEDOUT", 125: "ECANCELED"},
}


def widths(data_model: DataModel) -> dict[int, str]:
    """The signed type of each number of bits."""
    return {8: "char", 16: "short", 32: "int", 64: "long" if data_model == "LP64" else "long long"}


@cache
def typedefs(data_model: DataModel) -> dict[str, tuple[str, str]]:
    """A type's name, what it stands for, and its header."""
    exact, word = widths(data_model), in_model("long", data_model).name
    integers = {
        **{f"int{kind}{bits}_t": name for bits, name in exact.items() for kind in ("", "_least")},
        **{f"int_fast{bits}_t": word if bits in (16, 32) else name for bits, name in exact.items()},
        **{"intmax_t": exact[64], "intptr_t": word},
    }
    return {
        "bool": ("_Bool", "stdbool.h"),
        "size_t": (f"unsigned {word}", "stddef.h"),
        "ptrdiff_t": (word, "stddef.h"),
        "wchar_t": ("int", "stddef.h"),
        "wint_t": ("unsigned int", "wchar.h"),
        "wctype_t": (f"unsigned {word}", "wctype.h"),
        "char16_t": ("unsigned short", "uchar.h"),
        "char32_t": ("unsigned int", "uchar.h"),
        "sig_atomic_t": ("int", "signal.h"),
        "pid_t": ("int", "sys/types.h"),
        **dict.fromkeys(("ssize_t", "off_t"), (word, "sys/types.h")),
        **dict.fromkeys(("mode_t", "uid_t", "gid_t"), ("unsigned int", "sys/types.h")),
        **dict.fromkeys(("time_t", "clock_t"), (word, "time.h")),
        "FILE": ("struct _IO_FILE", "stdio.h"),
        "va_list": ("struct __va_list_tag", "stdarg.h"),
        "mbstate_t": ("struct __mbstate_t", "wchar.h"),
        "locale_t": ("struct __locale_struct *", "locale.h"),
        **{name: (meaning, "stdint.h") for name, meaning in integers.items()},
        **{f"u{name}": (f"unsigned {meaning}", "stdint.h") for name, meaning in integers.items()},
    }


@cache
def constants(data_model: DataModel) -> dict[str, tuple[int, IntegerType, str]]:
    """A constant's name, then its value, its type and its header."""
    found: dict[str, tuple[int, IntegerType, str]] = {}

    def add(header: str, of: str = "int", **values: int) -> None:
        found.update({name: (value, in_model(of, data_model), header) for name, value in values.items()})

    def add_limits(header: str, prefix: str, name: str) -> None:
        of = in_model(name, data_model)
        ends = {f"{prefix}_MAX": of.high} | ({f"{prefix}_MIN": of.low} if of.signed else {})
        add(header, "int" if of.bits < 32 else name, **ends)

    add("stdbool.h", true=1, false=0)
    add("stddef.h", "long", NULL=0)
    add("stdio.h", EOF=-1, BUFSIZ=8192, SEEK_SET=0, SEEK_CUR=1, SEEK_END=2)
    add("stdlib.h", RAND_MAX=TYPES["int"].high, EXIT_SUCCESS=0, EXIT_FAILURE=1)
    add("wchar.h", "unsigned int", WEOF=TYPES["unsigned int"].high)
    add("errno.h", **{name: number for number, name in _ERRORS.items()})
    add("limits.h", CHAR_BIT=8, PATH_MAX=4096, NAME_MAX=255)
    add_limits("limits.h", "SCHAR", "char")
    add_limits("limits.h", "SSIZE", "long")
    for prefix, name in {"CHAR": "char", "SHRT": "short", "INT": "int", "LONG": "long", "LLONG": "long long"}.items():
        add_limits("limits.h", prefix, name)
        add_limits("limits.h", f"U{prefix}", f"unsigned {name}")
    for name, (meaning, header) in typedefs(data_model).items():
        if header == "stdint.h" or name in ("size_t", "ptrdiff_t", "wchar_t", "wint_t"):
            add_limits("stdint.h", name.removesuffix("_t").upper(), meaning)
    del found["SSIZE_MIN"]
    return found
