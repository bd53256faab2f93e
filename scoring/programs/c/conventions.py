"""The functions by which verification benchmarks state inputs, assumptions and goals."""

import re
from enum import Enum, auto
from functools import cache

from pycparser import c_ast

from scoring.integers import TYPES, DataModel, IntegerType, in_model
from scoring.programs.c.headers import typedefs, widths
from scoring.programs.c.lowering.bindings import FLOATS, INPUT_POINTERS, Unsupported
from scoring.programs.c.syntax import Function, Unit


class Role(Enum):
    INPUT = auto()
    ASSUME = auto()
    ASSERT = auto()
    # Calling it breaks the goal.
    FAIL = auto()
    # Calling it ends the run, and nothing is wrong.
    HALT = auto()
    # It does nothing that the program can see.
    OUTPUT = auto()


_NAMES = {
    Role.INPUT: r"_*(VERIFIER_|BLAST_)?(unknown|nondet|NONDET)\w*|nd|rand|random",
    Role.ASSUME: r"v?assume|__(VERIFIER|CPROVER|builtin)_assume|assume_\w+_if_not",
    Role.ASSERT: r"[vs]?assert|__(VERIFIER|CPROVER)_assert",
    Role.FAIL: r"reach_error|__VERIFIER_error|__assert_fail",
    Role.HALT: r"abort|exit|_exit|_Exit|quick_exit",
    Role.OUTPUT: r"f?printf|f?puts|putchar|f?putc|fflush|perror|srand|srandom|vtraces?\d*",
}


@cache
def _suffixes(data_model: DataModel) -> dict[str, IntegerType | Unsupported]:
    """How the names of SV-COMP's input functions end, and their usual variants."""
    sized = widths(data_model).items()
    signed = {name: name for name in ("char", "short", "int", "long")}
    signed |= dict.fromkeys(("longlong", "long_long"), "long long")
    names = {
        **{f"{sign}{word}": name for word, name in signed.items() for sign in ("", "s", "signed_")},
        **{f"{sign}{word}": f"unsigned {name}" for word, name in signed.items() for sign in ("u", "unsigned_")},
        **{f"{sign}{bits}": name for bits, name in sized for sign in ("s", "i", "int")},
        **{f"{sign}{bits}": f"unsigned {name}" for bits, name in sized for sign in ("u", "uint")},
        **{word: name for word, (name, _) in typedefs(data_model).items() if name in TYPES},
        **{"_Bool": "_Bool", "unsigned": "unsigned int", "loff_t": "long long"},
        **dict.fromkeys(("sector_t", "pthread_t"), "unsigned long"),
    }
    too_wide = dict.fromkeys(("int128", "uint128"), Unsupported.construct("128-bit integers"))
    return {word: in_model(name, data_model) for word, name in names.items()} | too_wide


def undeclared_input_type(name: str, unit: Unit) -> IntegerType | Unsupported:
    """The type that an input function's name gives it."""
    suffixes = _suffixes(unit.options.data_model)
    if name.endswith(("float", "double")):
        return FLOATS
    if name.endswith(("pointer", "pchar", "charp")):
        return INPUT_POINTERS
    if suffix := name.partition("VERIFIER_nondet_")[2]:
        return suffixes.get(suffix, Unsupported(f"the name {name} does not say what type it returns. Declare it"))
    suffix = max((each for each in suffixes if name.endswith(f"_{each}")), key=len, default="int")
    return suffixes["long" if name == "random" else suffix]


def role_of(name: str, unit: Unit) -> Role | None:
    """None for an ordinary function, and for one with a conventional name that the file makes do something else."""
    role = _role_by_name(name)
    function = unit.functions.get(name)
    if role is None or function is None:
        return role
    if function.definition is None:
        return None if function.contracts and role in (Role.INPUT, Role.OUTPUT) else role
    steps = _steps(function.definition.body)
    match role:
        case Role.INPUT:
            conventional = _returns_junk(function, steps) and not function.contracts
        case Role.FAIL:
            conventional = not steps or _ending(steps, unit) is not None
        case Role.ASSUME:
            conventional = not steps or _guarded_ending(function, steps, unit) == Role.HALT
        case Role.ASSERT:
            conventional = not steps or _guarded_ending(function, steps, unit) is not None
        case _:
            conventional = False
    return role if conventional else None


def _role_by_name(name: str) -> Role | None:
    return next((role for role, pattern in _NAMES.items() if re.fullmatch(pattern, name)), None)


def _steps(node: c_ast.Node | None) -> list[c_ast.Node]:
    """The statements that do something, without the braces and labels around them or a closing `return;`."""

    def inside(each: c_ast.Node | None) -> list[c_ast.Node]:
        if isinstance(each, c_ast.Compound):
            return [step for item in each.block_items or () for step in inside(item)]
        if isinstance(each, c_ast.Label):
            steps = inside(each.stmt)
            spins = steps and isinstance(steps[0], c_ast.Goto) and steps[0].name == each.name
            return [c_ast.For(None, None, None, None)] if spins else steps
        return [] if each is None or isinstance(each, c_ast.EmptyStatement) else [each]

    steps = inside(node)
    return steps[:-1] if steps and isinstance(steps[-1], c_ast.Return) and steps[-1].expr is None else steps


def _returns_junk(function: Function, steps: list[c_ast.Node]) -> bool:
    match steps:
        case [c_ast.Decl(init=None, storage=[]) as local, c_ast.Return(expr=c_ast.ID() as returned)]:
            types = (getattr(each.type, "names", id(each)) for each in (local.type, function.declaration.type.type))
            return local.name == returned.name and next(types) == next(types)
    return not steps


def _ending(steps: list[c_ast.Node], unit: Unit) -> Role | None:
    """How these statements end the run, if they do so at once or after printing."""
    for step in steps:
        match step:
            case c_ast.FuncCall(name=c_ast.ID(name=name)):
                role = _role_by_name(name)
                if role in (Role.FAIL, Role.HALT):
                    return role
                if role == Role.ASSERT and step.args and getattr(step.args.exprs[0], "value", None) == "0":
                    return Role.FAIL
                if role == Role.OUTPUT:
                    continue
            case c_ast.While(cond=c_ast.Constant(value="1")) | c_ast.For(init=None, cond=None, next=None):
                return None if _steps(step.stmt) else Role.HALT
            case c_ast.Pragma() if annotation := unit.annotation(step):
                first = annotation.clauses[0]
                if first.keyword == "assert" and "".join(first.words).strip("()") in ("\\false", "0"):
                    return Role.FAIL
        break
    return None


def _guarded_ending(function: Function, steps: list[c_ast.Node], unit: Unit) -> Role | None:
    """How the run ends when the function's argument is 0, if that is all that the function does."""
    if len(steps) != 1 or not isinstance(steps[0], c_ast.If) or not function.parameters:
        return None
    when_zero, otherwise, tested = steps[0].iffalse, steps[0].iftrue, steps[0].cond
    match tested:
        case c_ast.UnaryOp(op="!", expr=inner) | c_ast.BinaryOp(op="==", left=inner, right=c_ast.Constant(value="0")):
            when_zero, otherwise, tested = otherwise, when_zero, inner
    if not isinstance(tested, c_ast.ID) or tested.name != function.parameters[0].name or _steps(otherwise):
        return None
    return _ending(_steps(when_zero), unit)
