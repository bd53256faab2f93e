"""Random C functions with no undefined behaviour under -fwrapv. `TRACE(loop)` marks each loop's head."""

from random import Random

from scoring.integers import TYPES

NUMBERS = ("a", "b", "c", "d", "g")
LITERALS = ("0", "1", "2", "3", "7", "100", "255", "'x'", "017", "5u", "9L", "3ULL", "0x7fffffff", "0x80000000")
LARGE = ("65535", "2147483647", "4294967295", "4294967295u", "0xffffffffffffffff", "9223372036854775807", "(-128)")
DIVISORS = ("3", "(-7)", "10u", "4L")
LONG = ("9L", "4L", "4294967295", "9223372036854775807")


class RandomProgram:
    """`without` names signed types to leave out: "int", or "long" with its literals."""

    def __init__(self, seed, without=None):
        self.kinds = [name for name in TYPES if name.partition(" ")[0] != without]
        self.literals, self.large, self.divisors = (
            [each for each in texts if without != "long" or each not in LONG] for texts in (LITERALS, LARGE, DIVISORS)
        )
        self.random, self.name, self.loops, self.labels = Random(seed), f"f{seed}", 0, 0
        self.types = {name: self.random.choice(self.kinds) for name in (*NUMBERS, "v")}
        self.inputs = [self.input(name) for name in "abc"]
        self.source = self.write()

    def input(self, name):
        of = TYPES[self.types[name]]
        return of.wrap(self.random.choice((of.low, of.high, self.random.randint(-9, 9), self.random.getrandbits(64))))

    def write(self):
        types, kind = self.types, self.random.choice(self.kinds)
        body = "\n".join([self.statement(1, False), self.loop(2), self.statement(2, False), self.loop(0)])
        return f"""
{types["g"]} g = {self.random.choice(self.literals)};
static {kind} pick({types["b"]} a, {types["c"]} b) {{ if (a > b) return a - b; a ^= 5; return a + b; }}
static void put({types["v"]} *to, unsigned at, {kind} x) {{ to[at & 3] = x; g++; }}
void {self.name}({types["a"]} a, {types["b"]} b, {types["c"]} c) {{
  {types["d"]} d = {self.random.choice(self.literals)};
  {types["v"]} v[4] = {{1, a, [3] = b}};
  int fuel = 0;
  {body}
}}
"""

    def expression(self, depth, names=NUMBERS):
        random = self.random
        if not depth or random.random() < 0.15:
            literals = (random.choice(self.literals), random.choice(self.large), *self.literals[:4])
            return random.choice((*names, *names, *names, *literals))
        x, y, z = (self.expression(depth - 1, names) for _ in range(3))
        return random.choice(
            (
                f"({x} {random.choice('+-*')} {y})",
                f"({x} {random.choice('+-')} {y})",
                f"({x} {random.choice('&|^')} {y})",
                f"({x} {random.choice(('<', '<=', '>', '>=', '==', '!='))} {y})",
                f"({x} {random.choice(('&&', '||'))} {y})",
                f"({y} == 0 || {y} == -1 ? {z} : {x} {random.choice('/%')} {y})",
                f"({x} {random.choice('/%')} {random.choice(self.divisors)})",
                f"({x} {random.choice(('<<', '>>'))} {random.choice((f'({y} & 31)', '1', '31'))})",
                f"({random.choice('-~!+')} {x})",
                f"(({random.choice(self.kinds)}) {x})",
                f"({x} ? {y} : {z})",
                f"v[{x} & 3]",
                f"pick({x}, {y})",
                f"sizeof({x})",
            )
        )

    def assignment(self):
        random = self.random
        target, stepped, *rest = random.sample(NUMBERS, len(NUMBERS))
        x, y = self.expression(2, rest), self.expression(1, rest)
        step = random.choice((f"{stepped}++", f"--{stepped}", f"({stepped} += {y})", f"({stepped} = {y}, {x})"))
        return random.choice(
            (
                f"{target} = {self.expression(3)};",
                f"{target} {random.choice('+-*&|^')}= {self.expression(2)};",
                f"{target} {random.choice(('>>', '<<', '/', '%'))}= 3;",
                f"{target} = {x} {random.choice(('+', '&&', '||'))} {step};",
                f"{target} = {x} ? {step} : {y};",
                f"v[{step} & 3] {random.choice(('', '+'))}= {x};",
                f"{target} = v[{x} & 3]++;",
                f"put(v, {x}, {y});",
                f"{step};",
            )
        )

    def block(self, depth, in_loop):
        return "{ " + "\n".join(self.statement(depth, in_loop) for _ in range(self.random.randint(1, 2))) + " }"

    def statement(self, depth, in_loop):
        kind, test = self.random.random(), self.expression(2)
        if not depth or kind < 0.4:
            return self.assignment()
        if kind < 0.55:
            return f"if ({test}) {self.block(depth - 1, in_loop)} else {self.block(depth - 1, in_loop)}"
        if kind < 0.65 and in_loop:
            return f"if ({test} && fuel++ % 2) {self.random.choice(('break', 'continue', 'return'))};"
        if kind < 0.75:
            cases = self.random.sample(("case 0:", "case 1: case -2:", "default:", "case 2:"), 3)
            arms = (f"{case} {self.block(depth - 1, in_loop)} {self.random.choice(('', 'break;'))}" for case in cases)
            return f"switch ({test} % 3) {{ {' '.join(arms)} }}"
        if kind < 0.85:
            label = self.label()
            return f"if ({test}) goto {label}; {self.block(depth - 1, in_loop)} {label}: ;"
        return self.loop(depth - 1)

    def label(self):
        self.labels += 1
        return f"place{self.labels}"

    def loop(self, depth):
        self.loops += 1
        trace, kind, more = f"TRACE({self.loops})", self.random.randrange(4), f"++fuel % {self.random.randint(3, 5)}"
        more += " && fuel < 20"
        if kind == 0:
            return f"while ({trace}, {more}) {self.block(depth, True)}"
        if kind == 1:
            return f"for (d = a; {trace}, {more}; d += 2) {self.block(depth, True)}"
        if kind == 2:
            return f"do {{ {trace}; {self.block(depth, True)} }} while ({more});"
        label = self.label()
        return f"{label}: {trace}; {self.block(depth, False)} if ({more}) goto {label};"

    @property
    def for_us(self):
        return f"#define TRACE(loop) (void) 0\n{self.source}"

    @property
    def for_gcc(self):
        """The function with names of its own, and `run_NAME()`, which prints each loop-head state."""
        shown = [*((name, name) for name in ("g", "a", "b", "c", "d")), *(("v", f"v[{at}]") for at in range(4))]
        formats = " ".join("%lld" if TYPES[self.types[name]].signed else "%llu" for name, _ in shown)
        values = ", ".join(f"(long long) {text}" for _, text in shown)
        arguments = ", ".join(f"{value % 2**64}ULL" for value in self.inputs)
        macros = {name: f"{name}_{self.name}" for name in ("g", "pick", "put")}
        macros["TRACE(loop)"] = f'printf("{self.name} %d {formats} %d\\n", loop, {values}, fuel)'
        return "\n".join(
            [
                *(f"#undef {name.partition('(')[0]}\n#define {name} {meaning}" for name, meaning in macros.items()),
                self.source,
                f"void run_{self.name}(void) {{ {self.name}({arguments}); }}",
            ]
        )
