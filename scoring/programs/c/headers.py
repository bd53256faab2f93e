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
    add("errno.h", "int", **{name: number for number, name in _ERRORS.items()})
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


def is_standard(header: str) -> bool:
    """`bits/` is where a C library keeps what it generates for a machine, such as its types."""
    return header in STANDARD or header.startswith("bits/")


def macros(header: str | None, data_model: DataModel) -> list[str]:
    """What a header defines besides its constants, as after `#define`. With no header, what a compiler does."""
    word, wide = in_model("long", data_model), "L" if data_model == "LP64" else "LL"
    suffixes = {8: "", 16: "", 32: "", 64: wide, "MAX": wide}
    orders = ("LITTLE_ENDIAN 1234", "BIG_ENDIAN 4321", "BYTE_ORDER 1234")
    by_header = {
        None: [
            *("__STDC__ 1", "__STDC_VERSION__ 201710L", "__STDC_HOSTED__ 1", f"__{data_model}__ 1", "__CHAR_BIT__ 8"),
            *("__SCHAR_MAX__ 127", "__SHRT_MAX__ 32767", "__INT_MAX__ 2147483647"),
            *(f"__LONG_MAX__ {word.high}L", f"__LONG_LONG_MAX__ {TYPES['long long'].high}LL"),
            *(f"__SIZEOF_{name}__ {size}" for name, size in {"SHORT": 2, "INT": 4, "LONG_LONG": 8}.items()),
            *(f"__SIZEOF_{name}__ {word.bits // 8}" for name in ("LONG", "POINTER", "SIZE_T")),
            *("__SIZE_TYPE__ unsigned long", "__PTRDIFF_TYPE__ long", "__WCHAR_TYPE__ int", "__BYTE_ORDER__ 1234"),
            *("__ORDER_LITTLE_ENDIAN__ 1234", "__ORDER_BIG_ENDIAN__ 4321"),
        ],
        "iso646.h": [
            *("and &&", "or ||", "not !", "not_eq !=", "bitand &", "bitor |", "xor ^", "compl ~"),
            *("and_eq &=", "or_eq |=", "xor_eq ^="),
        ],
        "complex.h": ["complex _Complex"],
        "stdnoreturn.h": ["noreturn _Noreturn"],
        "stdint.h": [
            *(f"INT{bits}_C(n) n{'##' * bool(end)}{end}" for bits, end in suffixes.items()),
            *(f"UINT{bits}_C(n) n{'' if bits in (8, 16) else '##U'}{end}" for bits, end in suffixes.items()),
        ],
        "endian.h": [start + each for each in orders for start in ("", "__")],
        "bits/alltypes.h": [f"__LONG_MAX {word.high}L", *(f"__{each}" for each in orders)],
    }
    if header == "inttypes.h":
        # What is printed is never read, so the length that a format names does not matter.
        sizes = (8, 16, 32, 64, "MAX", "PTR")
        return by_header["stdint.h"] + [f'PRI{letter}{bits} "{letter}"' for letter in "diouxX" for bits in sizes]
    return by_header.get(header, [])
