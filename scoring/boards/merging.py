"""The best of two assignments, patch by patch."""

import numpy as np

from scoring.boards.graph import parts_of
from scoring.boards.problem import HARD, Bits, Problem, sums


def merged(problem: Problem, kept: Bits, offered: Bits, *, sideways: bool = False) -> Bits:
    """`kept`, with each independent patch of `offered` that improves it. With `sideways`, also those that tie.

    The variables on which the two differ fall into patches that share no undecided clause, so each patch can be taken
    or left on its own. That needs no record of where either started, and the result is no worse than both.
    """
    differing = np.flatnonzero(kept != offered)
    if not len(differing):
        return kept
    inside = problem.within(differing, kept)
    patches = parts_of(inside)
    patch_of = np.empty(len(differing), np.int64)
    patch_of[np.concatenate(patches)] = np.repeat(np.arange(len(patches)), [len(each) for each in patches])

    def tabs(values: Bits) -> tuple[np.ndarray, np.ndarray]:
        broken = inside.broken(values[differing])
        patch, weights = patch_of[inside.variable_of[inside.starts[broken]]], inside.weights[broken]
        hard = weights == HARD
        return np.bincount(patch[hard], minlength=len(patches)), sums(patch[~hard], weights[~hard], len(patches))

    (old_hard, old_cost), (new_hard, new_cost) = tabs(kept), tabs(offered)
    cheaper = new_cost <= old_cost if sideways else new_cost < old_cost
    better = (new_hard < old_hard) | ((new_hard == old_hard) & cheaper)
    result = kept.copy()
    result[differing[better[patch_of]]] ^= True
    return result
