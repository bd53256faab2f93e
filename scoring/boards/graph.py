"""A problem as a graph of its variables, joined where they share a clause."""

from typing import TYPE_CHECKING

import numpy as np

from scoring.boards.problem import Numbers, Problem, distinct

if TYPE_CHECKING:
    from rustworkx import PyGraph

_EDGES_AT_ONCE = 100_000


def graph_of(problem: Problem, reach: int = 1) -> "PyGraph":
    """Each literal is joined to the next `reach` of its clause. One is enough to connect the clause."""
    import rustworkx

    variable, clause, count = problem.variable_of, problem.clause_of, max(problem.variables, 1)
    keys = []
    for step in range(1, reach + 1):
        together = clause[step:] == clause[:-step]
        a, b = variable[step:][together], variable[:-step][together]
        keys.append((np.minimum(a, b) * count + np.maximum(a, b))[a != b])
    edges = distinct(np.concatenate(keys))
    graph = rustworkx.PyGraph()
    graph.add_nodes_from([None] * problem.variables)
    for start in range(0, len(edges), _EDGES_AT_ONCE):
        a, b = np.divmod(edges[start : start + _EDGES_AT_ONCE], count)
        graph.add_edges_from_no_data(list(zip(a.tolist(), b.tolist(), strict=True)))
    return graph


def parts_of(problem: Problem) -> list[Numbers]:
    """The variables of each independent part, the smallest first."""
    import rustworkx

    parts = sorted(map(sorted, rustworkx.connected_components(graph_of(problem))), key=len)
    return [np.array(part, np.int64) for part in parts]


def strangers(problem: Problem) -> list[Numbers]:
    """Groups of variables, with no two of a group in one clause."""
    import rustworkx

    colours = rustworkx.graph_greedy_color(graph_of(problem, int(problem.widths.max(initial=1))))
    colour = np.array([colours[each] for each in range(problem.variables)])
    return [np.flatnonzero(colour == each) for each in range(colour.max() + 1)]


def around(problem: Problem, centre: Numbers, count: int, random: np.random.Generator) -> Numbers:
    """So many variables, the nearest to the centre first. Fewer if their part is smaller."""
    taken = np.zeros(problem.variables, bool)
    rings, ring = [], distinct(centre)
    while count > 0 and len(ring):
        ring = random.permutation(ring)[:count]
        rings.append(ring)
        taken[ring] = True
        count -= len(ring)
        near = distinct(problem.only(problem.touching(ring)).variable_of)
        ring = near[~taken[near]]
    return np.concatenate(rings)
