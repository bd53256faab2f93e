"""The flags that say how C is read, which every command that reads C has."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from scoring.errors import Refusal
from scoring.integers import DATA_MODELS, SEMANTICS
from scoring.survey.builds import FILE_NAME, Build, read_build


def add_reading_flags(parser: ArgumentParser) -> None:
    """Each is stored under the name of its field of `ReadOptions`, so `options_among` gathers them."""
    add = parser.add_argument_group("how C is read").add_argument
    add("--integers", choices=SEMANTICS, default="math")
    add("--function", help="the entry function of a C file, or the function of a Daikon trace")
    add("-I", dest="include_folders", metavar="FOLDER", action="append", help="look for headers here too")
    add("-D", dest="defines", metavar="NAME[=VALUE]", action="append", help="define a macro")
    add("--contracts", metavar="FILE", help="prototypes with ACSL contracts, for code that has none")
    add("--data-model", choices=DATA_MODELS, default="LP64", help="ILP32 gives long and pointers 32 bits")
    add("--without-annotations", action="store_true", help="leave out the file's own loop annotations")
    add("--trust-lemmas", action="store_true", help="use the file's lemmas and axioms without proving them")
    add("--modular", metavar="NAME", action="append", help="call this function by its contract; may be repeated")
    add("--termination", action="store_true", help="also ask whether every loop and recursion ends")


def add_build_flag(parser: ArgumentParser) -> None:
    """For a command that reads many files. `build` is a `Build`."""
    parser.add_argument("-p", dest="build", type=_build, default=Build(), metavar=FILE_NAME, help="each file's flags")


def _build(path: str) -> Build:
    try:
        return read_build(Path(path))
    except Refusal as refusal:
        raise ArgumentTypeError(str(refusal)) from None
