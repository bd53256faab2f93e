"""What the standard headers would declare. `#include` never opens a file, and a file's own names come first."""

from scoring.integers import TYPES

WIDTHS = {8: "char", 16: "short", 32: "int", 64: "long"}

# A type's name, what it stands for, and its header.
TYPEDEFS = {
    "bool": ("_Bool", "stdbool.h"),
    "size_t": ("unsigned long", "stddef.h"),
    "ptrdiff_t": ("long", "stddef.h"),
    "ssize_t": ("long", "sys/types.h"),
    "intmax_t": ("long", "stdint.h"),
    "uintmax_t": ("unsigned long", "stdint.h"),
    "intptr_t": ("long", "stdint.h"),
    "uintptr_t": ("unsigned long", "stdint.h"),
    "FILE": ("struct _IO_FILE", "stdio.h"),
    **{f"int{bits}_t": (name, "stdint.h") for bits, name in WIDTHS.items()},
    **{f"uint{bits}_t": (f"unsigned {name}", "stdint.h") for bits, name in WIDTHS.items()},
}


def _limits(header: str, *families: tuple[str, str, str]) -> dict[str, tuple[int, str, str]]:
    found = {}
    for signed, unsigned, name in families:
        narrow = TYPES[name].bits < 32
        found[f"{signed}_MIN"] = (TYPES[name].low, "int" if narrow else name, header)
        found[f"{signed}_MAX"] = (TYPES[name].high, "int" if narrow else name, header)
        found[f"{unsigned}_MAX"] = (TYPES[f"unsigned {name}"].high, "int" if narrow else f"unsigned {name}", header)
    return found


# A constant's name, then its value, its type and its header.
CONSTANTS = {
    "true": (1, "int", "stdbool.h"),
    "false": (0, "int", "stdbool.h"),
    "NULL": (0, "long", "stddef.h"),
    "EOF": (-1, "int", "stdio.h"),
    "CHAR_BIT": (8, "int", "limits.h"),
    "SIZE_MAX": (TYPES["unsigned long"].high, "unsigned long", "stdint.h"),
    "RAND_MAX": (TYPES["int"].high, "int", "stdlib.h"),
    "EXIT_SUCCESS": (0, "int", "stdlib.h"),
    "EXIT_FAILURE": (1, "int", "stdlib.h"),
    **_limits(
        "limits.h",
        ("CHAR", "UCHAR", "char"),
        ("SCHAR", "UCHAR", "char"),
        ("SHRT", "USHRT", "short"),
        ("INT", "UINT", "int"),
        ("LONG", "ULONG", "long"),
        ("LLONG", "ULLONG", "long long"),
    ),
    **_limits("stdint.h", *((f"INT{bits}", f"UINT{bits}", name) for bits, name in WIDTHS.items())),
}
