"""C source to tokens with macros expanded, each of which remembers its place in the source."""

from dataclasses import dataclass, replace

from scoring.errors import Refusal
from scoring.limits import LIMITS
from scoring.programs.c.expansion import Expander, too_large
from scoring.programs.c.ilp32 import respelled
from scoring.programs.c.includes import HEADER_ROOM, HeaderSearch, Include, Opener
from scoring.programs.c.sources import Sources
from scoring.programs.options import ReadOptions


@dataclass(frozen=True, slots=True)
class SourceToken:
    text: str
    line: int
    # Where it starts in the text of `Sources`. For a token that a macro made, where that macro's name starts.
    offset: int
    from_macro: bool = False

    @property
    def end(self) -> int:
        return self.offset + len(self.text)


@dataclass(frozen=True)
class Preprocessed:
    tokens: list[SourceToken]
    # What each macro without parameters stands for. One whose meaning changes within the file stands for nothing.
    macros: dict[str, list[str]]
    includes: list[Include]
    # Each `#define`: its macro's name, and where the directive starts and ends.
    definitions: list[tuple[str, int, int]]
    sources: Sources

    @property
    def missing(self) -> list[str]:
        """The headers that are neither found nor built in."""
        return list(dict.fromkeys(each.header for each in self.includes if each.is_missing))

    @property
    def advice(self) -> str:
        """What to do about a name that nothing declares, if a header may be the cause."""
        unread = self.missing or list(dict.fromkeys(each.header for each in self.includes if not each.file))
        named = ", ".join(unread[:3]) + (f" and {len(unread) - 3} more" if unread[3:] else "")
        built_in = "" if self.missing else ", and only its usual names are built in"
        return (
            named and f"#include {named} was not found{built_in}. Give its folder with -I, or upload it with the file"
        )


def preprocess(source: str, options: ReadOptions, opener: Opener) -> Preprocessed:
    if len(source.encode(errors="replace")) > LIMITS.source_bytes:
        raise Refusal(f"the file is larger than the limit of {LIMITS.source_bytes:,} bytes")
    expander = Expander(HeaderSearch(Sources(source), options.include_folders, opener), options)
    tokens, room = [], {False: LIMITS.source_bytes, True: HEADER_ROOM * LIMITS.source_bytes}
    try:
        for each in expander.everything():
            if each.type != "CPP_WS":
                tokens.append(
                    SourceToken(each.value, each.lineno, each.source, bool(getattr(each, "expanded_from", ())))
                )
                in_header = each.source > len(source)
                room[in_header] -= len(each.value)
                if room[in_header] < 0:
                    raise too_large(each.lineno)
        plain = expander.plain_macros()
    except (IndexError, AttributeError, TypeError) as error:
        # pcpp does not check that a directive has its operands.
        raise Refusal("this directive or macro is malformed", line=expander.line) from error
    except RecursionError as error:
        raise Refusal("macros are nested too deeply", line=expander.line) from error
    if options.data_model == "ILP32":
        words = zip(tokens, respelled([each.text for each in tokens]), strict=True)
        tokens = [replace(token, text=word) for token, word in words if word]
        plain = {name: [*filter(None, respelled(words))] for name, words in plain.items()}
    return Preprocessed(tokens, plain, expander.includes, expander.definitions, expander.sources)
