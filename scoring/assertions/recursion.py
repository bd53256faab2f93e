"""The value of a recursive logic function. Its calls are kept on a list, since they may not fit on the stack."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from scoring.assertions.operations import Fuel, NoValue, TooLarge, sized

Operands = tuple[Any, ...]
# Takes the function itself, the fuel and the operands.
Body = Callable[..., int]


class _Wanted(Exception):
    """The operands of a call whose value is not known yet."""


def values_of(body: Body, cost: int, fuel: Fuel, operands: Operands) -> list[tuple[Operands, int]]:
    """Each call that it takes to work this one out, with its value. This one comes last."""
    known: dict[Hashable, tuple[Operands, int]] = {}

    def again(*inner: Any) -> int:
        if found := known.get(_key(inner)):
            return found[1]
        raise _Wanted(*inner)

    waiting = [operands]
    while waiting:
        fuel.burn(cost)
        try:
            value = sized(int(body(again, fuel, *waiting[-1])))
        except _Wanted as wanted:
            waiting.append(wanted.args)
        except NoValue:
            # ACSL gives it some value even so, which no row shows.
            raise TooLarge from None
        else:
            done = waiting.pop()
            known[_key(done)] = done, value
    return list(known.values())


def recurse(body: Body | None, cost: int, fuel: Fuel | None, *operands: Any) -> int:
    if body is None:
        raise TooLarge
    return values_of(body, cost, fuel or Fuel(), operands)[-1][1]


def _key(operands: Sequence[Any]) -> Hashable:
    return tuple([each if isinstance(each, int) else id(each) for each in operands])
