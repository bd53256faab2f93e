import pytest

from scoring.detectors.outside.replies import assertions_in

ALL = r"\forall integer k; 0 <= k < i ==> a[k] == 0"


@pytest.mark.parametrize(
    ("reply", "lines"),
    [
        ("Here you are:\n```c\n1: i <= n\n2: j >= 0\n```\nGood luck!", ["1: i <= n", "2: j >= 0"]),
        ("- i <= n\n* **s >= 0**\n3. `x**2 >= y**2`, as `x` grows", ["1: i <= n", "1: s >= 0", "1: x**2 >= y**2"]),
        ("**Loop 2:**\n1. j <= i\n### Loop 1\n- i >= 0.\nLoop 3: k > 0", ["2: j <= i", "1: i >= 0", "3: k > 0"]),
        ("/*@ loop invariant i <= n; loop invariant 0 <= i; loop assigns i; */", ["1: i <= n", "1: 0 <= i"]),
        (f"2: loop invariant {ALL};", [f"2: {ALL}"]),
        (
            "```c\nint i = 0;\n/*@ loop invariant \\forall integer k;\n  @ 0 <= k < i ==> a[k] == 0;\n*/\n"
            "while (i < n) { a[i++] = 0; }\n```",
            [f"1: {ALL}"],
        ),
        ("The loop invariant is this\nloop invariant i <= n;", ["1: i <= n"]),
        ("i <= n  // the counter stays low\n-i <= 0", ["1: i <= n", "1: -i <= 0"]),
        ("I cannot help with that.", []),
    ],
)
def test_assertions_are_picked_out_of_a_reply(reply, lines):
    assert assertions_in(reply) == lines
