"""Every function with a loop in some files, on all cores, doing only what has not been done before.

A file is first outlined, which finds its functions and its headers. Then each function is a piece of work of its own.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

from scoring import engine
from scoring.errors import Refusal
from scoring.judging.moves import Json
from scoring.programs.options import ReadOptions
from scoring.survey.crew import Crew, Lost
from scoring.survey.remembering import Notebook, hashed, key_of
from scoring.survey.statuses import Standing, failure, refused, standing_of

USUAL_SECONDS = 300


@dataclass(frozen=True, slots=True)
class Surveyed:
    file: str
    # None where the file cannot be read far enough to find its functions.
    function: str | None
    standing: Standing
    remembered: bool = False

    def as_json(self) -> Json:
        measured = {name: value for name, value in asdict(self.standing).items() if name != "cause"}
        return {"file": self.file, "function": self.function, **measured, "remembered": self.remembered}


@dataclass
class _File:
    place: int
    path: Path
    options: ReadOptions
    # Of its text and options and, once it is outlined, of its headers too.
    key: str = ""
    # None until it is outlined.
    results: dict[str | None, Surveyed | None] | None = None


def _text_at(opener: engine.Opener, header: str) -> str | None:
    """A hash of the header, or of why it cannot be read, or None where there is none."""
    try:
        text = opener(header)
    except Refusal as refusal:
        return hashed(refusal.cause)
    return None if text is None else hashed(text)


def _outline(path: Path, options: ReadOptions) -> Json:
    """`looked` has every path that was tried, since a new header may hide one that was found."""
    found: Json = {"looked": {}, "functions": [], "refused": None}
    try:
        source, file, options, opener = engine.opened(path, options)

        def watched(header: str) -> str | None:
            found["looked"][header] = _text_at(opener, header)
            return opener(header)

        found["functions"] = engine.read_outline(source, file, options, watched)
    except Refusal as refusal:
        found["refused"] = asdict(refused(refusal))
    except Exception as error:
        found["refused"] = asdict(failure(error, path))
    return found


@dataclass
class TreeSurvey:
    notebook: Notebook
    jobs: int
    # The most CPU time for one function, or for one file's outline.
    seconds: float
    # Called a few times a second, with the number of files that are done.
    tick: Callable[[int], None] = lambda _: None
    _waiting: deque[tuple[_File, str | None]] = field(default_factory=deque)
    _done: dict[int, list[Surveyed]] = field(default_factory=dict)

    def run(self, files: Iterable[tuple[Path, ReadOptions]]) -> Iterator[Surveyed]:
        """In the order of the files, and of the functions in each."""
        fresh, given = (_File(place, *each) for place, each in enumerate(files)), 0
        with closing(Crew[tuple[_File, str | None]](self.jobs, self.seconds)) as crew:
            while True:
                if crew.has_room and self._waiting:
                    file, name = piece = self._waiting.popleft()
                    work = standing_of if name else _outline
                    crew.give(piece, partial(work, file.path, replace(file.options, function=name)))
                elif crew.has_room and (following := next(fresh, None)):
                    self._begin(following)
                elif crew.busy:
                    for (file, name), result in crew.finished():
                        self._receive(file, name, result)
                else:
                    return
                while given in self._done:
                    yield from self._done.pop(given)
                    given += 1
                self.tick(given + len(self._done))

    def _begin(self, file: _File) -> None:
        try:
            source, name, options, opener = engine.opened(file.path, file.options)
        except Refusal as refusal:
            self._done[file.place] = [Surveyed(str(file.path), None, refused(refusal))]
            return
        file.key = key_of(source, name, asdict(replace(options, function=None)), self.seconds)
        outline = self.notebook.recall(file.key)
        if outline and all(_text_at(opener, header) == text for header, text in outline["looked"].items()):
            self._outlined(file, outline, remembered=True)
        else:
            self._waiting.append((file, None))

    def _receive(self, file: _File, name: str | None, result: Json | Standing | Lost) -> None:
        lasts = True
        if isinstance(result, Lost):
            # Which headers an outline had read is lost with it, so nothing could tell when to try it again.
            lasts, lost = result.repeats and bool(name), refused(Refusal(result.cause, file.path.name), failed=True)
            result = lost if name else {"looked": {}, "functions": [], "refused": asdict(lost)}
        if isinstance(result, Standing):
            if lasts:
                self.notebook.note(hashed(file.key, name), asdict(result))
            self._settle(file, Surveyed(str(file.path), name, result))
        else:
            if lasts:
                self.notebook.note(file.key, result)
            self._outlined(file, result, remembered=False)

    def _outlined(self, file: _File, outline: Json, *, remembered: bool) -> None:
        names = [each for each in outline["functions"] if file.options.function in (None, each)]
        file.key, file.results = hashed(file.key, outline["looked"]), dict.fromkeys(names)
        if outline["refused"]:
            self._settle(file, Surveyed(str(file.path), None, Standing(**outline["refused"]), remembered))
        elif not names:
            self._done[file.place] = []
        for name in names:
            if known := self.notebook.recall(hashed(file.key, name)):
                self._settle(file, Surveyed(str(file.path), name, Standing(**known), remembered=True))
            else:
                self._waiting.append((file, name))

    def _settle(self, file: _File, result: Surveyed) -> None:
        assert file.results is not None
        file.results[result.function] = result
        if all(file.results.values()):
            self._done[file.place] = [each for each in file.results.values() if each]
