"""Random ACSL clauses about one run of a fixed function. Brackets are mostly left out, so precedence is tried too."""

from random import Random

# Everything that a clause can name changes, so each label gives other values. In the loop, `hidden` is a local.
FUNCTION = r"""typedef unsigned char byte;
enum { SEVEN = 7 };
#define NEXT(x) x + 1
int g, hidden, t[3];
/*@ requires \valid(p + (0..2)) && \valid(q + (0..2)) && \separated(p + (0..2), q + (0..2));
    requires n == -7 && u == 200 && g == 3 && hidden == 11;
    requires p[0] == 1 && p[1] == -2 && p[2] == 300 && q[0] == 1 && q[1] == -2 && q[2] == 300;
    requires t[0] == 4 && t[1] == 0 && t[2] == -9;
    %(ensures)s */
int f(int n, byte u, int *p, int *q) {
  n += 2; u += 100; g = -1; p[1] = 5; t[0] = 6; hidden = 12;
  { int hidden = 2;
    %(assert)s
  }
  n = 9; p[0] = -4; t[2] = 1;
  //@ loop assigns \nothing;
  while (0);
  return 13;
}
"""
INPUTS = {"n": -7, "u": 200, "g": 3, "hidden": 11, "p": (1, -2, 300), "q": (1, -2, 300), "t": (4, 0, -9)}
LITERALS = ("0", "1", "2", "-3", "255", "017", "0x10", "5u", "4294967296", "'a'", "SEVEN", "sizeof(short)")
TYPES = ("char", "unsigned char", "byte", "short", "unsigned", "int", "long")


class RandomClause:
    def __init__(self, seed):
        self.random = Random(seed)
        self.keyword = self.random.choice(("assert", "ensures"))
        self.text = self.predicate(2, ())

    def earlier(self, text):
        usual = self.keyword == "assert" or self.random.random() < 0.3
        return f"\\at({text}, Pre)" if usual else f"\\old({text})"

    def atom(self, bound, timeless):
        random, at = self.random, self.random.randrange(3)
        names = ["n", "u", "g", f"p[{at}]", f"t[{at}]", f"*(p + {at})", *bound, *bound]
        if not timeless:
            names += [self.earlier(random.choice(names)), f"{self.earlier(random.choice('pt'))}[{at}]", "hidden"]
            names += [f"*({self.earlier('p')} + {at})", *(["\\result"] if self.keyword == "ensures" else [])]
        return random.choice(names if random.random() < 0.7 else LITERALS)

    def term(self, depth, bound, timeless=False):
        random = self.random
        if not depth:
            return self.atom(bound, timeless)
        x, y, z = (self.term(random.randrange(depth), bound, timeless) for _ in range(3))
        # WP works bits out only where it knows the operands at once.
        a, b, c = (self.atom((), timeless) for _ in range(3))
        return random.choice(
            (
                f"{x} {random.choice('+-*')} {y}",
                f"{x} - ({y} {random.choice('+-*')} {z})",
                f"{x} {random.choice('/%')} {random.choice(('2', '-3', '7u'))}",
                f"({a} {random.choice(('<<', '>>'))} 1 + 1)",
                f"({a} {random.choice('&|')} {b} {random.choice('&|')} {c})",
                random.choice((f"- {x}", f"+ {x}", f"~{a}")),
                f"({random.choice((*TYPES, 'integer'))}) {a} * {x}",
                f"({x} < {y} ? {y} : {z})",
                f"\\{random.choice(('min', 'max'))}({x}, {y})",
                f"\\abs({x})",
                f"NEXT({x}) * 2",
                x if timeless else self.earlier(self.term(depth - 1, bound, timeless=True)),
            )
        )

    def comparison(self, bound):
        random = self.random
        x, y, z = (self.term(0 if bound else random.randrange(3), bound) for _ in range(3))
        rising = random.choice((("<", "<=", "=="), (">", ">=", "==")))
        return random.choice(
            (
                *[f"{x} {random.choice(('<', '<=', '>', '>=', '==', '!='))} {y}"] * 4,
                *[f"{x} {random.choice(rising)} {y} {random.choice(rising)} {z}"] * 2,
                f"({x} < {y}) {random.choice(('==', '!='))} {z}",
                f"!({x}) == {y}",
                f"{random.choice(('p', self.earlier('p')))} {random.choice(('==', '!='))} {random.choice('pq')}",
            )
        )

    def predicate(self, depth, bound):
        random = self.random
        if not depth:
            return self.comparison(bound)
        x, y, z = (self.predicate(random.randrange(depth), bound) for _ in range(3))
        one, other = random.choices(("&&", "||", "==>", "<==>"), k=2)
        # The variable may hide a parameter or a global.
        name, kind = random.choice("kng"), random.choice(TYPES)
        edge = random.choice((-129, -1, 127, 255, 2**15, 2**31 - 1, 2**32, 2**63))
        body = self.comparison((name,))
        return random.choice(
            (
                x,
                f"{x} {one} {y} {other} {z}",
                f"{x} {one} ({y} {other} {z})",
                f"!({x}) {one} {y}",
                f"({self.comparison(bound)} ? {y} : {z})",
                f"(\\forall {kind} {name}; {edge} <= {name} <= {edge} + 1 ==> {name} == {edge})",
                f"({x} {one} \\exists {kind} {name}; {name} == {edge} && ({body}))",
            )
        )


def function_with(clauses):
    """`clauses` are pairs of a keyword and a text. Frama-C proves each `check` without leaning on the ones before."""
    ensures = "\n".join(f"ensures {text};" for keyword, text in clauses if keyword == "ensures")
    asserts = "\n".join(f"/*@ check {text}; */" for keyword, text in clauses if keyword == "assert")
    return FUNCTION % {"ensures": ensures, "assert": asserts}
