"""One run's inputs: first those of its script, then seeded random ones."""

from collections.abc import Sequence
from random import Random

from scoring.assertions.scope import State, Value
from scoring.programs.form import LENGTH_LABEL, Script
from scoring.programs.runs.guides import Guide, Site
from scoring.programs.runs.texts import Alphabet

_ATTEMPTS = 24
# A longer array repeats its first elements, which is quick and no less real.
_FRESH_ELEMENTS = 512
_BIASES = (0.5, 0.5, 0.5, 0.2, 0.8, 0.05, 0.95, 0.0, 1.0)
_SHAPES = ("mixed",) * 5 + ("positive",) * 3 + ("sorted", "rising", "few", "falling", "constant", "bits", "counting")


class Drawer:
    def __init__(self, script: Script, seed: int, size: int, hints: Sequence[int]) -> None:
        self._scripted = {position: iter(values) for position, values in script.items()}
        self._random, self._size, self._hints = Random(seed), max(1, size), hints
        # Each site keeps its habits for the whole run, so that runs differ from each other more than passes do.
        self._habits: dict[int, tuple[float, float, bool]] = {}
        self._alphabet: Alphabet | None = None
        self.taken: list[tuple[Site, Value]] = []

    def number(self, site: Site, others: State) -> int:
        scripted = next(self._scripted[site.position], None) if site.position in self._scripted else None
        if isinstance(scripted, int):
            value = site.type.wrap(scripted)
        else:
            habits = self._habits.get(site.position) or self._form_habits(site)
            if site.coin is not None:
                value = site.coin if self._wanted(site.guides[0], habits) is not False else 1 - site.coin
            elif site.role == "letter" and self._random.random() < 0.9:
                value = self._guided(site, self._letters(site).letter(site.type), habits, others)
            elif site.role and site.role.endswith("length") and self._random.random() < 0.5:
                value = self._guided(site, self._letters(site).length(site.role, self._size), habits, others)
            elif site.label.startswith(LENGTH_LABEL):
                value = self._guided(site, self._length(), habits, others)
            else:
                value = self._any(site, habits[2])
                value = self._guided(site, value, habits, others) if site.guides else value
        self.taken.append((site, value))
        return value

    def array(self, site: Site, length: int, others: State) -> list[int]:
        scripted = next(self._scripted[site.position], None) if site.position in self._scripted else None
        if isinstance(scripted, tuple | list):
            values = [*map(site.type.wrap, scripted[:length]), *[0] * (length - len(scripted))]
        else:
            needed = [each for each in site.guides if each.kind in ("assumed", "leads")]
            for _ in range(_ATTEMPTS if length <= _FRESH_ELEMENTS else 1):
                values = (
                    self._letters(site).text(site.role, length, site.type)
                    if site.role
                    else self._elements(site, length)
                )
                if all(each.holds((tuple(values), *others)) for each in needed):
                    break
        self.taken.append((site, tuple(values)))
        return values

    def _letters(self, site: Site) -> Alphabet:
        self._alphabet = self._alphabet or Alphabet(self._random, site.characters)
        return self._alphabet

    def _form_habits(self, site: Site) -> tuple[float, float, bool]:
        """The chance of staying in a loop, the chance of a free branch, and whether to keep to positive numbers."""
        random, size = self._random, self._size
        passes = size if site.depth <= 1 else random.choice((2, 4, min(size, 10), size))
        habits = (1 - 1 / (passes + 1), random.choice(_BIASES), random.random() < (0.3 if site.depth else 0.0))
        self._habits[site.position] = habits
        return habits

    def _wanted(self, guide: Guide, habits: tuple[float, float, bool]) -> bool | None:
        if guide.kind == "assumed":
            return True
        if guide.kind == "leads":
            return self._random.random() < 0.9
        return self._random.random() < habits[guide.kind == "free"]

    def _any(self, site: Site, positive: bool) -> int:
        random, size, of = self._random.random, self._size, site.type
        if of.bits == 1:
            return int(random() < self._habits[site.position][1] * 0.8 + 0.1)
        kind = 0.36 + 0.64 * random() if positive else random()
        if kind < 0.12:
            value = (0, 0, 1, -1)[int(random() * 4)]
        elif kind < 0.24:
            value = -1 - int(random() * size)
        elif kind < 0.36 and self._hints:
            value = self._random.choice(self._hints) + (0, 0, 1, -1)[int(random() * 4)]
        elif kind < 0.55:
            value = int((size + 1) ** random())
        else:
            value = 1 + int(random() * size)
        return value if of.low <= value <= of.high else of.wrap(abs(value))

    def _length(self) -> int:
        """Code that is given an array and no length for it usually takes one of the other inputs to be that."""
        numbers = [
            value
            for site, value in self.taken
            if isinstance(value, int) and not site.label.startswith(LENGTH_LABEL) and site.role != "letter"
        ]
        numbers = [each for each in numbers if 0 < each <= 4 * self._size + 64]
        kind = self._random.random()
        if not numbers or kind < 0.1:
            return self._random.randint(0, self._size)
        return max(numbers) if kind < 0.7 else max(numbers) + 1 if kind < 0.8 else sum(numbers)

    def _guided(self, site: Site, value: int, habits: tuple[float, float, bool], others: State) -> int:
        random = self._random
        wishes = []
        for guide in site.guides:
            wanted = self._wanted(guide, habits)
            if (guide.kind != "free" or random.random() < 0.5) and (wanted or guide.kind != "leads"):
                wishes.append((guide, wanted))
        fallback, edges = None, None
        for _ in range(_ATTEMPTS):
            state = (value, *others)
            unmet = [guide for guide, wanted in wishes if guide.holds(state) != wanted]
            if not unmet:
                return value
            if fallback is None and all(each.kind != "assumed" for each in unmet):
                fallback = value
            if edges is None:
                edges = _edges([guide for guide, _ in wishes], value, others)
            value = self._near(edges, site)
        return value if fallback is None else fallback

    def _near(self, edges: list[int], site: Site) -> int:
        random = self._random
        if not edges or random.random() < 0.15:
            return self._any(site, False)
        edge, other, kind = random.choice(edges), random.choice(edges), random.random()
        reach = min(abs(other - edge) or self._size, self._size)
        away = 0 if kind < 0.25 else 1 if kind < 0.35 else random.randint(1, reach)
        value = edge + random.choice((away, -away))
        # Far bounds are usually there to rule out overflow, and are no place for a short run.
        if abs(edge) > 1_000 * self._size and any(abs(each) < self._size for each in edges) and random.random() < 0.8:
            return self._any(site, False)
        return min(max(value, site.type.low), site.type.high)

    def _elements(self, site: Site, length: int) -> list[int]:
        random, count = self._random, min(length, _FRESH_ELEMENTS)
        shape, top = random.choice(_SHAPES), max(9, random.choice((self._size, 2 * count, 99)))
        low = -top if shape in ("mixed", "sorted", "falling") and random.random() < 0.8 else random.randint(0, 1)
        if shape == "rising":
            values = sorted(random.sample(range(low, low + top + count), count))
        elif shape == "counting":
            values = list(range(low, low + count))
        elif shape == "constant":
            values = [random.choice((0, 1, random.randint(-top, top), *self._hints[:4]))] * count
        else:
            choices = {"few": range(-1, 4), "bits": range(2)}.get(shape, range(low, top + 1))
            values = random.choices(choices, k=count)
            # A search should sometimes find what it was given.
            given = [value for _, value in self.taken[:8] if isinstance(value, int)]
            if values and given and shape != "bits" and random.random() < 0.3:
                values[random.randrange(count)] = random.choice(given)
            if shape in ("sorted", "falling"):
                values.sort(reverse=shape == "falling")
        if values and not site.type.low <= min(values) <= max(values) <= site.type.high:
            values = [site.type.wrap(abs(each)) for each in values]
            values = sorted(values) if shape in ("sorted", "rising") else values
        return values if count == length else (values * (length // count + 1))[:length]


def _edges(guides: Sequence[Guide], value: int, others: State) -> list[int]:
    """Where each comparison would tip over, if it were linear in the input."""
    edges = []
    for guide in guides:
        for gap in guide.gaps:
            here, there = gap((value, *others)), gap((value + 1, *others))
            if here is not None and there is not None and here != there:
                edges.append(value - here // (there - here))
    return edges
