"""Annotated C for the fuzzer. It changes whole words, since changed bytes seldom get past ACSL's grammar."""

import random
import re

SEEDS = [
    r"""/*@ predicate Same{K,L}(int *a, integer n) = \forall integer k; 0 <= k < n ==> \at(a[k], K) == \at(a[k], L); */
/*@ requires size: \valid(a + (0 .. n - 1)); assigns a[..]; ensures Same{Old,Post}(a, 1); */
void f(int *a, int n) { /*@ loop invariant Same{Pre,Here}(a, n); loop variant n; */ while (n) a[--n] = 0; }""",
    r"""/*@ logic integer Ones(int *a, integer n) = n <= 0 ? 0 : Ones(a, n - 1) + (a[n - 1] == 1 ? 1 : 0);
logic integer Ones(int *a) = Ones(a, 1); lemma few{L}: \forall int *a, integer n; 0 <= Ones(a, n); */
void f(int *a, int n) { /*@ loop invariant Ones{LoopEntry}(a, n) >= Ones(a + 1); */ while (n) n--; }""",
    r"""/*@ axiomatic A { logic integer F(int *a, integer n) reads a[n]; predicate P(integer n); axiom zero: P(0); }
logic integer fib(integer n) = n <= 1 ? n : fib(n - 1) + fib(n - 2); logic boolean B = \true; */
/*@ ensures \let c = F(a, n); P(c) ^^ fib(\result) \in {0, 1} && B; */
int f(int *a, int n) { while (n) n--; return n; }""",
    r"""/*@ exits \false; behavior some: assumes \exists int k; a[k] == 1; ensures \result \in (0 .. n);
behavior none: assumes \numof(0, n, \lambda integer k; a[k]) == 0; assigns \nothing;
complete behaviors; disjoint behaviors some, none; */
int f(int *a, int n) { /*@ for some: loop invariant \sum(0, n, \lambda integer k; a[k]) > (char) n; */
while (n) if (a[n--]) exit(1); return n; }""",
    r"""int g, m[2][2]; struct pair { int x, y; };
/*@ requires \valid(p) && \separated(p, &g); assigns p->x, p[1 .. 2], m[1][0 .. 1], g \from g;
ensures \result == \old(p->y); */ int step(struct pair *p);
void f(int n) { struct pair v[3], *p = v; /*@ loop assigns n, p, v[0 .. 2].x, m[..][0], g; */
while (n) n = step(p++); }""",
    r"""/*@ requires valid_read_string(s) && s <= e; assigns *e; ensures \base_addr(\result) == \base_addr(s); */
char *f(char *s, char *e) { char *p = s;
/*@ loop invariant s <= p <= s + strlen(s) && p != \null; loop variant e - p; */ while (*p) p++; return p; }""",
    r"""/*@ ghost int calls; */ void f(int n) { /*@ ghost int seen = 0; L: ; */
while (n) { /*@ requires n != 0; ensures n < \old(n); */ n--; /*@ ghost seen++; calls = sizeof(int); */
/*@ assert step: \at(n, LoopCurrent) <= \at(n, L) || !seen; admit calls >> 1 != 010; */ } }""",
    r"""void f(int n) { int a[4]; while (n) __CPROVER_assigns(n, __CPROVER_object_whole(a)) __CPROVER_decreases(n)
__CPROVER_loop_invariant(__CPROVER_forall { int k; k < 0 ==> n <= __CPROVER_loop_entry(n) }) { n--; } }""",
]

_WORD = re.compile(r"\s+|/\*@|\*/|\\?\w+|==>|[<>=!]=|&&|\|\||\.\.|->|\^\^|.", re.DOTALL)
_ANNOTATION = re.compile(r"/\*@(.*?)\*/|__CPROVER_(.*)\)", re.DOTALL)
_NAME = re.compile(r"\\?\w")
_PHRASE = re.compile(r"(?<![\w\\])(?=(\\?\w+(?:\{[\w,]*\})?(?:\([^()]*\)|\[[^][]*\]|->\w+)?|\([^()]*\)))")
_PHRASES = sorted(
    {each for seed in SEEDS for found in _ANNOTATION.finditer(seed) for each in _PHRASE.findall(found[0])}
)
_SIGNS = sorted({word for seed in SEEDS for word in _WORD.findall(seed) if not _NAME.match(word)})


def mutated(data: bytes, largest: int, seed: int) -> bytes:
    """With a phrase or a sign of one annotation changed for another, dropped or doubled."""
    chance, text = random.Random(seed), data.decode(errors="replace")
    if not (annotations := list(_ANNOTATION.finditer(text))):
        return chance.choice(SEEDS).encode()[:largest]
    [chosen] = chance.choices(annotations, [len(each[0]) for each in annotations])
    phrases = [each.span(1) for each in _PHRASE.finditer(text, *chosen.span())]
    if phrases and chance.random() < 0.75:
        start, end = chance.choice(phrases)
        own = text[slice(*chance.choice(phrases))]
        other = chance.choice([own, own, chance.choice(_PHRASES)])
        new = chance.choice([other, other, f"{text[start:end]} {chance.choice(_SIGNS)} {other}"])
    else:
        start, end = chance.choice(list(_WORD.finditer(text, *chosen.span()))).span()
        new = chance.choice(["", text[start:end] * 2, chance.choice(_SIGNS), chance.choice(_SIGNS)])
    return (text[:start] + new + text[end:]).encode()[:largest]
