"""The file's own loop annotations. They are claims for a machine to try, so none is believed and none is refused."""

from collections.abc import Mapping
from itertools import count

from scoring.assertions.scope import Scope
from scoring.errors import InvalidAssertion
from scoring.programs.c.annotations import without_names
from scoring.programs.c.lowering.acsl import meaning
from scoring.programs.c.lowering.draft import Draft, LoopSite
from scoring.programs.form import OwnInvariant


def own_invariants(
    draft: Draft, sites: Mapping[int, LoopSite], scopes: Mapping[int, Scope]
) -> tuple[OwnInvariant, ...]:
    """An annotation belongs to the next loop of its function or, where it follows them all, to the last."""
    unit, found = draft.unit, []
    loops = sorted((unit.tokens[unit.place(site.node)].offset, number) for number, site in sites.items())
    for annotation in unit.annotations:
        if not annotation.is_for_loop:
            continue
        near = [each for each in loops if unit.is_within(sites[each[1]].function, annotation.start)]
        for clause in annotation.clauses if near else ():
            loop = next((number for offset, number in near if offset >= annotation.end), near[-1][1])
            if clause.words[:1] != ("invariant",):
                draft.notice(
                    f'The "{" ".join(("loop", *clause.words[:1]))}" clause on line {clause.line} is not checked.'
                )
                continue
            words, formula = without_names(clause.words[1:]), None
            try:
                formula = meaning(
                    words, sites[loop].names, scopes[loop], count().__next__, moved=draft.moved, at_head=True
                )
            except InvalidAssertion as error:
                draft.notice(f"The loop invariant on line {clause.line} cannot be read, and is ignored: {error}")
            found.append(OwnInvariant(loop, f"loop {clause.text}", formula))
    return tuple(found)
