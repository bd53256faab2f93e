from random import Random

from scoring.assertions.notation.printing import to_c
from scoring.assertions.tree import var
from scoring.detectors.algebra.congruences import congruences
from tests.support.detecting import facts_of, prepared


def found(draw, count=60):
    chance = Random(0)
    return sorted(map(to_c, congruences([*map(var, "abc")], [draw(chance.randint) for _ in range(count)])))


def tied(pick):
    return (a := pick(-99, 99), b := pick(-99, 99), a + 2 * b + 3 + 35 * pick(-99, 99))


def test_a_congruence_of_three_columns_is_found_for_each_prime_power():
    assert found(tied) == ["(a + 2 * b - c - 2) % 5 == 0", "(a + 2 * b - c - 4) % 7 == 0"]


def test_free_columns_an_equation_and_too_few_rows_give_none():
    assert found(lambda pick: (pick(0, 99), pick(0, 99), pick(0, 99))) == []
    assert found(lambda pick: (a := pick(0, 99), b := pick(0, 99), 3 * a - b)) == []
    assert found(lambda _: (1, 2, 3)) == found(tied, count=5) == []


def test_a_goal_that_hangs_on_such_a_congruence_is_proved():
    source = """void f(int n) {
        int i = 0, a = 0, b = 0;
        while (i < n) {
            if (unknown()) a += 1; else if (unknown()) { a += 3; b += 1; } else if (unknown()) b += 3; else a -= 6;
            i++;
        }
        assert(a != i || b != 1);
    }"""
    assert prepared(source, "recipes").machines_prove


def test_a_goal_that_hangs_on_a_common_divisor_is_proved():
    source = """void f(int n) {
        int p = 3, q = 5;
        for (int i = 0; i < n; i++) { if (unknown()) p += q; else q += p; }
        assert(p != 700 || q != 49);
    }"""
    assert "gcd(p, q) == 1" in facts_of(prepared(source, "source", "daikon", "recipes"), "recipes")
