"""The audit's tables as plain text, so that the terminal and the report show the same figures."""

from collections import Counter

from scoring.corpus.entries import KINDS
from scoring.corpus.tally import LOGIC_VERDICTS, SHAPES_LISTED, Tally
from scoring.reports import Table

LOGIC_LABELS = {
    "tautology": "tautologies",
    "contradiction": "contradictions",
    "repeat": "repeats within a program point",
    "undecided": "undecided by the solver",
    "contingent": "none of these",
}


def headline(tally: Tally) -> str:
    detectable = tally.chosen.detectable.total()
    return (
        f"{detectable:,} of {tally.readable:,} readable assertions ({detectable / tally.readable:.1%}) "
        f"are detectable by the {tally.chosen.name} rules."
    )


def tables(tally: Tally) -> list[Table]:
    every = [_by_kind(tally), _operators(tally), _by_rules(tally), _by_logic(tally), _uncovered(tally)]
    return [table for table in every if table.rows]


def problem_lines(tally: Tally, most: int) -> list[str]:
    lines = [
        f"{each.entry.place}{f', column {each.column}' if each.column else ''}: {each.problem}"
        for each in tally.problems[:most]
    ]
    more = tally.unreadable.total() - len(lines)
    return [*lines, f"… and {more:,} more, which --csv lists."] if more else lines


def _share(part: int, whole: int) -> str:
    return f"{part:,} ({part / whole:.1%})" if whole else "0"


def _by_kind(tally: Tally) -> Table:
    def row(label: str, kinds: list[str]) -> list[str]:
        def among(counter: Counter[str]) -> int:
            return sum(counter[kind] for kind in kinds)

        total, unreadable = among(tally.kinds), among(tally.unreadable)
        shares = [_share(among(rules.detectable), total - unreadable) for rules in tally.rules]
        return [label, f"{total:,}", f"{unreadable:,}", *shares]

    rows = [row(f"{kind} {label}".strip(), [kind]) for kind, label in KINDS.items() if kind or tally.kinds[kind]]
    headings = ["kind", "assertions", "unreadable", *(f"detectable:\n{rules.name}" for rules in tally.rules)]
    return Table("Assertions by kind", headings, [*rows, row("all", list(KINDS))])


def _operators(tally: Tally) -> Table:
    rows = [
        [name, f"{count:,}", f"{count / tally.readable:.2f}", f"{tally.most[name]:,}"]
        for name, count in tally.counts.items()
    ]
    return Table("Operators", ["operator", "count", "mean", "max"], rows)


def _by_rules(tally: Tally) -> Table:
    rows = [
        ["detectable", *(_share(rules.detectable.total(), tally.readable) for rules in tally.rules)],
        ["not detectable", *(_share(rules.uncovered.total(), tally.readable) for rules in tally.rules)],
    ]
    if tally.logic is not None:
        label = "not detectable, less tautologies, contradictions and repeats"
        rows.append([label, *(_share(rules.remaining, tally.readable) for rules in tally.rules)])
    return Table("Rule sets", ["verdict", *(rules.name for rules in tally.rules)], rows)


def _by_logic(tally: Tally) -> Table:
    logic = tally.logic
    rows = [[LOGIC_LABELS[each], _share(logic[each], tally.readable)] for each in LOGIC_VERDICTS] if logic else []
    return Table("Logic", ["finding", "assertions"], rows)


def _uncovered(tally: Tally) -> Table:
    uncovered = tally.chosen.uncovered
    rows = [[shape, _share(count, uncovered.total())] for shape, count in uncovered.most_common(SHAPES_LISTED)]
    return Table("Commonest shapes that no rule covers", ["shape", f"not detectable: {tally.chosen.name}"], rows)
