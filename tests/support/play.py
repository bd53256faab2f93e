"""Small levels, prepared once each, and a short way to play them."""

from dataclasses import dataclass
from functools import cache
from io import StringIO

from django.core.management import call_command

from scoring import engine
from scoring.judging.match import Match
from scoring.programs.c.front_end import read_program
from scoring.programs.runs.sampling import sample_level

SOURCES = {
    "division": """
        void share(int x, int y) {
            assume(x >= 0 && y >= 1);
            int q = 0, r = x;
            while (r >= y) { r -= y; q++; }
            assert(q * y <= x && x < q * y + y);
        }""",
    "pyramid": """
        void pyramid(int top) {
            int n = 0, stones = 0, layer = 1, edge = 3;
            while (n < top) { stones += layer; layer += edge; edge += 2; n++; }
        }""",
    "twelve": """
        void twelve(void) {
            int i = 0, s = 0;
            while (i < 12) { s += i * i; i++; }
            assert(s == 506);
        }""",
    "phases": """
        void phases(void) {
            int x = 0, y = 50;
            while (x < 100) { x++; if (x > 50) y++; }
            assert(y == 100);
        }""",
    "pair": """
        void pair(int n, int u, int v, int w) {
            int i = 0, a = 0, b = 0;
            while (i < n) { int t = b - i*i*i - i; b += 3*a - 6*i + 2; a += 2*i + 4 + t; i++; }
        }""",
    "nested": """
        void grid(int w, int h) {
            assume(w >= 0 && h >= 0);
            int cells = 0, row = 0;
            while (row < h) {
                for (int column = 0; column < w; column++) cells += h;
                row++;
            }
            assert(cells == w * h * h);
        }""",
}
# On `pyramid`: inductive alone, and only with the first.
LAYER, STONES = "layer == (n+1)*(n+1)", "6*stones == n*(n+1)*(2*n+1)"


def run(*words):
    """What a command prints."""
    call_command(*words, stdout=(output := StringIO()))
    return output.getvalue()


@cache
def puzzle(name):
    return engine.prepare(sample_level(read_program(SOURCES[name], f"{name}.c"), name))


@dataclass
class Played:
    match: Match
    move: int

    @property
    def points(self):
        return self.match.points(self.move)

    def __getattr__(self, name):
        return getattr(self.match.judgements[self.move], name)


def play(level, *texts, match=None, player=None):
    """Each assertion comes from a player of its own, unless one is named. A pair is a loop and a text."""
    match = match or Match(puzzle(level) if isinstance(level, str) else level)
    aimed = [each if isinstance(each, tuple) else (1, each) for each in texts]
    return [Played(match, match.play(text, loop, player or len(match.moves) + 1).id) for loop, text in aimed]
