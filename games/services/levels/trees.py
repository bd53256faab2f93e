"""Importing many files at once. Reading and preparing go to other cores, and a running service's workers join in."""

import os
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from django.db import Error as DatabaseError
from django.db import transaction

from games.models import Decision, Level, Replacement, Submission
from games.services.levels import candidates, forecasts, importing, preparing, replacing
from games.services.levels.candidates import Candidate, Options
from games.services.levels.importing import Imported
from games.services.play import judging, weights
from games.services.work import locks, spreading, waking
from games.services.work.spreading import Stages
from scoring import engine, progress
from scoring.errors import Refusal
from scoring.judging.moves import Json
from scoring.programs.options import options_among
from scoring.survey.builds import Build
from scoring.survey.remembering import Notebook, usual_folder
from scoring.survey.statuses import Standing, standing_of
from scoring.survey.surveying import USUAL_SECONDS, Surveyed, TreeSurvey

T = TypeVar("T")
_POLL_SECONDS = 0.05


@dataclass
class ImportReport:
    """What became of a file, or of one of its functions."""

    file: str
    function: str | None
    # "added", "replaced", "unchanged", "skipped" or "refused".
    change: str
    slug: str | None = None
    # The survey's, where one was asked for.
    status: str | None = None
    reason: str = ""
    notes: list[str] = field(default_factory=list)
    # The fields of a `Forecast`.
    forecast: Json | None = None
    # Of the level as it is stored.
    state: str | None = None
    goal: str | None = None
    difficulty: int | None = None
    version: int | None = None


def root_of(paths: Sequence[Path]) -> Path:
    """The checkout that holds them all, which is where a patch is applied, or else their common folder."""
    common = Path(os.path.commonpath([each.resolve() if each.is_dir() else each.resolve().parent for each in paths]))
    return next((each for each in (common, *common.parents) if (each / ".git").exists()), common)


@dataclass
class TreeImport:
    options: Options
    root: Path
    each_function: bool = False
    # Statuses of the survey. With none, everything is imported.
    only: Collection[str] = ()
    dry_run: bool = False
    jobs: int = 1
    # Hears what a new version will do, before it is installed.
    foretell: Callable[[forecasts.Forecast], None] = lambda _: None
    build: Build = field(default_factory=Build)
    _standings: dict[tuple[Path, str | None], Standing] = field(default_factory=dict)

    def options_for(self, file: Path, function: str | None) -> Options:
        return replace(self.build.options_for(file, self.options), function=function)

    def run(self, files: Sequence[Path]) -> Iterator[ImportReport]:
        """Those that need no preparing come first."""
        places = [os.path.relpath(each.resolve(), self.root) for each in files]
        places += importing.current().filter(root=str(self.root)).values_list("path", flat=True).distinct()
        wanted: list[tuple[Path, str | None]] = []
        surveyed = [
            each for each in files if self.each_function and self.only and engine.is_program(each) and each.exists()
        ]
        for result in self._survey(surveyed):
            if result.function is None:
                yield ImportReport(result.file, None, "skipped", status="refused", reason=result.standing.reason)
            else:
                wanted.append((Path(result.file), result.function))
                self._standings[wanted[-1]] = result.standing
        others = sorted(set(files).difference(surveyed), key=files.index)
        for listed in self._spread("listing", [self._functions(each) for each in others]):
            if isinstance(listed, ImportReport):
                yield listed
            else:
                wanted += listed
        pending: list[tuple[ImportReport, Imported, bytes]] = []
        reads = zip(wanted, self._spread("reading", [self._read(*each) for each in wanted]), strict=True)
        # A dry run places them all in one transaction, so that each sees the slugs that the others would take.
        for batch in [list(reads)] if self.dry_run else ([each] for each in reads):
            yield from (report for _, (report, found) in batch if not found)
            with self._placing():
                for (_, function), (report, found) in batch:
                    pending += [self._place(report, each, function, places) for each in found]
        finish = self._foresee if self.dry_run else self._finish
        done = list(self._spread("preparing", [finish(*each) for each in pending]))
        for (report, imported, sampled), is_done in zip(pending, done, strict=True):
            if not is_done:
                progress.report(f"waiting for a worker to finish {report.slug}")
                spreading.here(self._finish(report, imported, sampled, wait=True))
            yield report

    def _survey(self, files: list[Path]) -> Iterator[Surveyed]:
        """With the results that `survey` has remembered, so that the two agree and nothing is done twice."""
        if not files:
            return
        try:
            notebook = Notebook(usual_folder())
        except Refusal:
            notebook = Notebook(None)
        survey = TreeSurvey(notebook, self.jobs, USUAL_SECONDS, lambda n: progress.report(f"surveying, {n} files done"))
        yield from survey.run((each, options_among(vars(self.options_for(each, None)))) for each in files)

    def _spread(self, doing: str, works: list[Stages[T]]) -> Iterator[T]:
        for done, result in enumerate(spreading.spread(works, min(self.jobs, len(works)) or 1), 1):
            progress.report(f"{doing}, {done} of {len(works)} done")
            yield result

    def _functions(self, file: Path) -> Stages[ImportReport | list[tuple[Path, str | None]]]:
        if not self.each_function or not engine.is_program(file):
            return [(file, self.options.function)]
        try:
            names = yield partial(engine.functions_with_loops, file, options_among(vars(self.options_for(file, None))))
        except Exception as error:
            return _refused(file, None, error)
        return [(file, name) for name in names]

    def _read(self, file: Path, function: str | None) -> Stages[tuple[ImportReport, list[Candidate]]]:
        options, report = self.options_for(file, function), ImportReport(str(file), function, "skipped")
        try:
            where = candidates.whereabouts(file, self.root)
            options, stored = importing.as_before(where, options)
            # A level that is there follows its function, whatever that has become.
            standing = self._standings.get((file, function))
            if self.only and not stored and not standing:
                standing = yield partial(_standing_of, file, options)
            report.status, report.reason = (standing.status, standing.reason) if standing else (None, "")
            if self.only and not stored and report.status not in self.only:
                return report, []
            found = yield partial(candidates.read, file, where, options, stored, named=self.each_function)
            return report, importing.chosen_among(found, options)
        except DatabaseError:
            raise
        except Exception as error:
            return _refused(file, function, error), []

    def _place(
        self, report: ImportReport, candidate: Candidate, function: str | None, places: list[str]
    ) -> tuple[ImportReport, Imported, bytes]:
        imported = importing.place(candidate, replace(self.options, function=function), namesakes=places)
        if imported.change == "added":
            waking.background()
        report = replace(report, change=imported.change, slug=imported.level.slug, notes=imported.notes)
        report.function = candidate.function or candidate.part or None
        return report, imported, candidate.sampled if self.dry_run else b""

    @contextmanager
    def _placing(self) -> Iterator[None]:
        with locks.hold(locks.SCHEMA, wait=True), transaction.atomic():
            yield
            transaction.set_rollback(self.dry_run)

    def _foresee(self, report: ImportReport, imported: Imported, sampled: bytes) -> Stages[bool]:
        if imported.replacement:
            try:
                prepare = partial(replacing.prepared, sampled, weights.current(), ask_outside=False)
                found = forecasts.forecast(imported.level, engine.load_puzzle((yield prepare)))
            except DatabaseError:
                raise
            except Exception as error:
                report.change, report.reason = "refused", f"{report.slug}: {preparing.explain(error)}"
            else:
                report.forecast = asdict(found)
                self.foretell(found)
        if imported.change != "added":
            _describe(report, imported.level)
        return True

    def _finish(self, report: ImportReport, imported: Imported, _: bytes, *, wait: bool = False) -> Stages[bool]:
        """Gives False if a worker has it."""
        level, new = imported.level, imported.replacement
        if new:
            yield from replacing.advance(new.pk, wait=wait, foretell=self.foretell)
            new = Replacement.objects.only("state", "error", "forecast").get(pk=new.pk)
            if new.state == Replacement.State.WAITING:
                return False
            report.forecast = new.forecast
        else:
            yield from preparing.stages(level.pk, wait=wait)
        # Also where an earlier import was interrupted.
        _play_again(level)
        level = Level.objects.get(pk=level.pk)
        if level.state == Level.State.PREPARING:
            return False
        _describe(report, level)
        if new and new.state != Replacement.State.DONE:
            cause = new.error or "a later version has taken its place"
            report.change, report.reason = "refused", f"{level.slug} stays as it was: {cause}"
        elif level.state == Level.State.FAILED:
            report.change, report.reason = "refused", f"{level.slug}: {level.error}"
        elif report.change != "unchanged":
            report.notes += level.notices
        return True


def _describe(report: ImportReport, level: Level) -> None:
    report.state, report.goal, report.difficulty, report.version = (
        level.state,
        level.goal,
        level.difficulty,
        level.version,
    )


def _refused(file: Path, function: str | None, error: Exception) -> ImportReport:
    cause = preparing.explain(error)
    return ImportReport(str(file), function, "refused", reason=cause if file.name in cause else f"{file}: {cause}")


def _play_again(level: Level) -> None:
    """With no service, nothing else would judge the assertions that a new version has queued."""
    queued = level.submissions.filter(status=Submission.Status.QUEUED, replay_of__isnull=False)
    decided = Decision.objects.filter(submission__level=level, submission__replay_of__isnull=False, after=None)
    while left := queued.count() + decided.count():
        progress.report(f"playing the assertions of {level.slug} again, {left} left")
        for each in (level, *level.old_versions.all()):
            judging.judge_waiting(each.pk)
        time.sleep(_POLL_SECONDS)


def _standing_of(file: Path, options: Options) -> Standing:
    if engine.is_program(file):
        return standing_of(file, options_among(vars(options)))
    return Standing("no-goal", "A table has no goal.")
