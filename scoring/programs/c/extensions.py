"""GNU C and C23, respelled as C that the parser knows. A form with no such spelling is refused by name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from scoring.errors import Refusal
from scoring.programs.c.brackets import partners_of
from scoring.programs.c.literals import as_number
from scoring.programs.c.preprocessing import SourceToken

_FLOATS = ("__float80", "__float128", *(f"_Float{n}" for n in (16, 32, 64, 128, "32x", "64x")))
_SPELLINGS = {
    **{f"__{word}{end}": word for word in ("const", "inline", "restrict", "signed", "volatile") for end in ("", "__")},
    **dict.fromkeys(("__builtin_va_list", *_FLOATS, *(f"_Decimal{n}" for n in (32, 64, 128))), "double"),
    **dict.fromkeys(("__int128_t", "__uint128_t"), "__int128"),
    **dict.fromkeys(("__complex", "__complex__"), "_Complex"),
    **dict.fromkeys(("__alignof", "__alignof__"), "_Alignof"),
    **{"__thread": "_Thread_local", "__typeof": "__typeof__", "__builtin_offsetof": "offsetof"},
}
# An older program may have these as names of its own, so each is a keyword only before what a keyword comes before.
_BEFORE_A_BRACKET = {"typeof": "__typeof__", "typeof_unqual": "__typeof__", "va_arg": "__builtin_va_arg"}
_BEFORE_A_BRACKET |= {"static_assert": "_Static_assert", "alignas": "_Alignas", "alignof": "_Alignof"}
_BEFORE_A_WORD = {"constexpr": "const", "thread_local": "_Thread_local"}
_ASSEMBLY = ("asm", "__asm", "__asm__")
_ASSEMBLY_QUALIFIER = re.compile(r"_*(volatile|inline|goto)_*")
# These run code that nothing calls.
_RUN_UNCALLED = frozenset({"constructor", "destructor"})
_CHANGE_MEANING = frozenset({"cleanup", "alias", "weakref", "ifunc"})

# What the parser stops at, though gcc does not. The patterns are for words with a space between each two.
_UNSUPPORTED = {
    r"\bgoto \*|[=(,{?:] && \w": "the address of a label",
    r"\b__(real|imag)(__)?\b|(?<![\w.])(\d|\.\d)[\w.+-]*[ij][fFlL]? ": "a complex number",
    r"(?<![\w.])(\d*\.\d*|\d+[eE])[\d.eE+-]*([fF]\d+x?|[qQwWdD]|[dD][fFdDlL]) ": "a floating-point number",
    r"\b_BitInt\b|\b\d+[uU]?(wb|WB)": "_BitInt",
    r"\) __CPROVER_(requires|ensures|assigns|frees) \(": "a function contract in CBMC's notation, and not ACSL,",
    r"\basm \( \)": "inline assembly",
    r"\b__builtin_(types_compatible_p|convertvector|has_attribute)\b": "a built-in function that takes a type",
    r"\benum (\w+ )?: ": "an enum with a type of its own",
    r"\[ [^\[\]]+ \.\.\. ": "a range in an initializer",
    r"[{,] (\w+ : |\[ [^\[\]]+ \] [^=\[.])": "a designator without =",
    r"\b_Alignof (?!\()|\b_Alignof \( [^()]+ \)": "_Alignof",
    r"\b(?!for |if |while )\w+ \( (\w+ )+\w+ ; \w+ \w": "a forward declaration of a parameter",
    r'\b(u8|[LuU])?R ""': "a raw string",
    r"\( \.\.\. \)": "a function with no named parameter",
    r"[^\x00-\x7f]|\\ [uU][0-9a-fA-F]{4}": "a name that is not ASCII",
}


@dataclass
class Plain:
    tokens: list[SourceToken] = field(default_factory=list)
    # Names whose declaration has an attribute that changes the type's size.
    resized: set[str] = field(default_factory=set)
    # By the place of a token, why the declaration or function around it cannot be used.
    flaws: dict[int, Refusal] = field(default_factory=dict)


def without_extensions(tokens: Sequence[SourceToken]) -> Plain:
    partners, plain = partners_of(tokens), Plain()
    words, kept = [*(each.text for each in tokens), "", ""], plain.tokens
    skip_to = depth = 0
    for place, token in enumerate(tokens):
        word, following = token.text, words[place + 1]
        if place < skip_to or word == "__extension__":
            continue
        depth += (word == "{") - (word == "}")
        opening = place + 1
        while word in _ASSEMBLY and _ASSEMBLY_QUALIFIER.fullmatch(words[opening]):
            opening += 1
        is_applied = words[opening] == "("
        if (word in ("__attribute__", "__attribute") and is_applied) or word == following == "[":
            skip_to = partners[opening if is_applied else place] + 1
            _heed_attributes(tokens[place:skip_to], words[skip_to], plain)
        elif word in (*_ASSEMBLY, "_Pragma") and is_applied:
            skip_to = partners[opening] + 1
            if depth and word in _ASSEMBLY:
                # Left as a call, it is refused only if the entry reaches it.
                kept += [SourceToken(each, token.line, token.offset, True) for each in ("asm", "(", ")")]
        elif word == "__label__" and ";" in words[place:]:
            skip_to = words.index(";", place) + 1
        else:
            spelled = _respelled(word, following)
            kept.append(token if spelled == word else replace(token, text=spelled))
    return plain


def _respelled(word: str, following: str) -> str:
    if word[0].isdigit():
        return word.replace("'", "")
    if word[-1] == "'":
        return as_number(word)
    if word in _BEFORE_A_BRACKET and following == "(":
        return _BEFORE_A_BRACKET[word]
    if word in _BEFORE_A_WORD and following.isidentifier():
        return _BEFORE_A_WORD[word]
    return _SPELLINGS.get(word, word)


def _heed_attributes(tokens: Sequence[SourceToken], following: str, plain: Plain) -> None:
    names = {each.text.strip("_") for each in tokens}
    if active := names & (_RUN_UNCALLED | _CHANGE_MEANING):
        refusal = Refusal(f"the attribute {min(active)} is not supported", line=tokens[0].line)
        if active & _RUN_UNCALLED:
            raise refusal
        plain.flaws[len(plain.tokens)] = refusal
    if names & {"mode", "vector_size"}:
        plain.resized.update([following, *(each.text for each in plain.tokens[-1:])])


def unsupported_form(words: Sequence[str]) -> str | None:
    """The name of a form among these words that gcc has and the parser lacks."""
    text = " ".join('""' if word[-1] in "\"'" else word for word in words) + " "
    return next((name for pattern, name in _UNSUPPORTED.items() if re.search(pattern, text)), None)
