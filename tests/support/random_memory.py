"""Random C functions whose pointers alias, overlap and go into structs. A few make a memory error."""

from random import Random

SHARED = """
struct pair { int f; char g[4]; short h; };
static void swap(int *u, int *v) { int kept = *u; *u = *v; *v = kept; }
static int *larger(int *u, int *v) { return *u > *v ? u : v; }
static struct pair turned(struct pair w) { w.f = w.h; w.h = w.g[0]; return w; }
static void aim(int **at, int *to) { *at = to; }
static int *escaped(int n) { int own[2] = {n, n}; int *kept = own; return kept; }
"""
OPENING = """
  int x = n, y = 2, a[4] = {1, n, 3, 4}, b[3] = {5, 6, n}, m[2][3] = {{7, 8}, {9, n, 1}};
  struct pair s = {1, "ab", 2}, t[2] = {{3, "cd", 4}, {5, "e", 6}}, *r = &s;
  char text[8] = "abca", other[8] = "ab", *c = text;
  int *heap = calloc(3, sizeof(int)), *p = a, *q = b;
"""
LENGTHS = {"a": 4, "b": 3, "heap": 3, "text": 8, "other": 8}
# What is compared at each pass. Each is both C and an assertion.
WATCHED = [
    *("x", "y", "s.f", "s.h", "p == q", "p == a + 1", "q == &x", "*p", "*q", "r->f", "r->g[1]", "r == t + 1", "*c"),
    *("strlen(c)", "strlen(t[1].g)", "*(unsigned char *) c"),
    *(f"{name}[{at}]" for name, length in LENGTHS.items() for at in range(length)),
    *(f"m[{row}][{at}]" for row in range(2) for at in range(3)),
    *(f"t[{at}].{field}" for at in range(2) for field in ("f", "h", "g[0]", "g[2]")),
]


class RandomMemory:
    def __init__(self, seed, errors=False):
        self.random, self.name = Random(seed), f"f{seed}"
        self.input = self.random.randint(0, 9)
        body = [self.statement(2) for _ in range(6)]
        if errors:
            body.insert(self.random.randrange(len(body)), f"if (pass == 1) {{ {self.risk()} }}")
        steps = "\n    ".join(body)
        loop = f"for (int pass = 0; TRACE, pass < 3; pass++) {{\n    {steps}\n  }}"
        self.source = f"void {self.name}(int n) {{{OPENING}  {loop}\n}}"

    def pick(self, *choices):
        return self.random.choice(choices)

    def number(self, depth=2):
        if not depth or self.random.random() < 0.3:
            return self.pick("x", "y", "pass", "n", "*p", "*q", "r->f", "s.h", "*c", "3", "(p == q)", "(p != a)")
        one, other = self.number(depth - 1), self.number(depth - 1)
        return self.pick(
            f"({one} + {other}) % 50", f"({one} - {other}) % 50", self.place(depth - 1), f"({one} < {other})"
        )

    def index(self, length, depth=1):
        return f"((unsigned) {self.number(depth)} % {length}u)"

    def place(self, depth=1):
        def at(length):
            return self.index(length, depth)

        return self.pick(
            "x", "y", "*p", "*q", "r->f", f"a[{at(4)}]", f"heap[{at(3)}]", f"m[{at(2)}][{at(3)}]", f"t[{at(2)}].f"
        )

    def pointer(self):
        simple = ("p", "q", "a", "b", "heap", f"a + {self.index(4)}", f"m[{self.index(2)}] + {self.index(3)}")
        one, other = self.pick(*simple), self.pick(*simple)
        return self.pick(
            one, f"&{self.place()}", f"({self.number(1)} & 1 ? {one} : {other})", f"larger({one}, {other})"
        )

    def statement(self, depth):
        if depth and self.random.random() < 0.25:
            return f"if ({self.number()} & 1) {{ {self.statement(depth - 1)} }} else {{ {self.statement(depth - 1)} }}"
        (p, q), at, value, letter = self.random.sample("pq", 2), self.index, self.number(), f"'a' + {self.index(3)}"
        return self.pick(
            f"{self.place()} = {value};",
            f"*{p} = {value};",
            f"{self.place()} += {value} % 9;",
            f"{p} = {self.pointer()};",
            f"{p} = {self.pointer()};",
            f"aim(&{p}, {self.pointer()});",
            f"swap({self.pointer()}, {self.pointer()});",
            f"y = {value}; {p} = a + {at(2)}; {q} = {p}++; *{p}++ = y; x = {p} - {q} + ({q} < {p}); --{p};",
            f"{p} = {value} & 1 ? NULL : {q}; x = {p} && *{p} > 3; if (!{p}) {p} = b;",
            f"r = {self.pick('&s', 't', f't + {at(2)}', f'&t[{at(2)}]')};",
            f"{self.pick('s', '*r', f't[{at(2)}]')} = {self.pick('s', '*r', 't[1]')};",
            "*r = turned(t[0]);",
            f"r->g[{at(3)}] = {letter}; r->h = {value};",
            f"c = {self.pick(f'text + {at(4)}', 'other', 'r->g', f't[{at(2)}].g + 1')};",
            f"if (*c) *(unsigned char *) c = {value} + 200;",
            f"x = {letter}; c = {self.pick('strchr', 'strrchr')}(text, x); if (!c) c = other;",
            f"x = {letter}; c = memchr(text, x, 3); c = c ? c : text;",
            f"c = {self.pick('strstr', 'strpbrk')}(text, {self.pick('other', 'other + 1', 't[0].g')});"
            " c = c ? c : text;",
            f"x = {self.pick('strspn', 'strcspn')}(c, other) + strnlen(c, 2);",
            f"x = {self.pick('strcmp(c, other)', 'strncmp(c, text, 2)', 'memcmp(text, other, 3)')};"
            " x = (x > 0) - (x < 0);",
            f"{self.pick('strcpy(other, r->g)', 'strncpy(other, r->g, 5)', 'other[2] = 0; strcat(other, s.g)')};",
            "other[3] = 0; strncat(other, text, 2);",
            f"memmove(a + {at(2)}, {self.pick('a', 'a + 1', 'b', 'm[1]')}, {at(4)} * sizeof(int));",
            f"memcpy({self.pick('t', '&t[1]')}, &s, sizeof s);",
            f"memset(text + 1, {letter}, {at(6)});"
            f" memset({self.pick('b', 'heap')}, {self.pick(0, -1)}, 2 * sizeof(int));",
            "x = !!isalpha(*c & 127) + toupper(text[1] & 127) % 7;",
        )

    def risk(self):
        """It is a memory error for some values, and for others is not."""
        at = self.index
        return self.pick(
            f"x = a[{at(7)}];",
            f"p = heap; p[{at(6)}] = 1;",
            f"p = b + 2; x = p[{at(3)}];",
            f"x = m[0][{at(6)}];",
            f"x = t[{at(4)}].f;",
            f"p = {self.number()} & 1 ? NULL : p; x = *p; ",
            f"if ({self.number()} & 1) {{ free(heap); x = heap[1]; }}",
            f"if ({self.number()} & 1) {{ free(heap); free(heap); }}",
            f"if ({self.number()} & 1) free(heap + 1);",
            f"if ({self.number()} & 1) x = *escaped(x);",
            f"if ({self.number()} & 1) {{ int *o; {{ int inner = x; o = &inner; }} x = *o; }}",
            f"strcpy(other + {at(4)} + 3, text);",
            f"memcpy(a, a + {at(3)}, 2 * sizeof(int) * (x != 12345)); ",
            f"char *o = {self.number()} & 1 ? \"fixed\" : text; o[0] = 'b';",
        )

    @property
    def for_us(self):
        main = f"void main(int n) {{ assume(n == {self.input}); {self.name}(n); }}"
        return f"#define TRACE (void) 0\n{SHARED}{self.source}\n{main}"


def for_gcc(programs):
    """A file whose main runs the program that its argument numbers, and prints what is watched."""
    values = ", ".join(f"(int) ({each})" for each in WATCHED)
    calls = " ".join(f"if (which == {at}) {each.name}({each.input});" for at, each in enumerate(programs))
    return "\n".join(
        [
            *(f"#include <{name}.h>" for name in ("ctype", "stdio", "stdlib", "string")),
            f'#define TRACE printf("{"%d " * len(WATCHED)}\\n", {values}), fflush(stdout)',
            SHARED,
            *(each.source for each in programs),
            f"int main(int count, char **given) {{ int which = atoi(given[1]); {calls} }}",
        ]
    )
