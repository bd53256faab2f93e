"""The settings that come with a file whose level is there already. An import never reveals or unpublishes anything."""

import uuid

from games.models import Level
from games.services.levels.candidates import Options


def adjust(level: Level, options: Options) -> list[str]:
    """Apply what can be applied, with the level's row locked, and say what became of each setting that differs."""
    wanted = {"title": options.title, "hint": options.hint, "difficulty": options.difficulty}
    # A pack gives these only when its level is first added.
    wanted = {} if level.origin.startswith("pack:") and not (options.asks_first or options.replaces) else wanted
    # The levels of one trace each add their function to the title.
    if options.title and level.title.startswith(f"{options.title} "):
        wanted.pop("title", None)
    wanted |= {"hide_source": options.hide_source, "private": options.private, "practice": options.practice}
    changes = {name: value for name, value in wanted.items() if value and value != getattr(level, name)}
    if changes and not options.may_change:
        return [f"Its settings are kept, since you may not change levels: {', '.join(changes).replace('_', ' ')}."]

    notes = []
    if "practice" in changes and (level.version > 1 or level.submissions.exists()):
        del changes["practice"]
        notes.append("It stays a ranked level, since it has been played.")
    told = {
        "title": f'Its title is now "{options.title}".',
        "hint": "It has the new hint.",
        "difficulty": f"Its difficulty is now {options.difficulty}.",
        "hide_source": "Its source is now hidden.",
        "private": "It is now private to its cohorts.",
        "practice": "It is now a practice level.",
    }
    notes += [told[name] for name in changes]
    if level.hide_source and not options.hide_source:
        notes.append("Its source stays hidden.")
    if level.private and not options.private:
        notes.append("It stays private.")
    if level.practice and not options.practice:
        notes.append("It stays a practice level.")
    if level.state == Level.State.READY and not options.publish:
        notes.append("It stays published.")
    if level.state in (Level.State.DRAFT, Level.State.RETIRED) and options.publish:
        notes.append(
            f"It stays {'a draft' if level.state == Level.State.DRAFT else 'retired'}. Publish it at the desk."
        )

    for name, value in changes.items():
        setattr(level, name, value)
    save(level, list(changes))
    return notes


def save(level: Level, fields: list[str]) -> None:
    """Only these, or the save would undo what a worker has stored since the level was read."""
    stored = Level.objects.filter(pk=level.pk)
    level.save(update_fields=fields)
    if "difficulty" in fields:
        stored.update(unrated=False)
    if secrets := {name: getattr(level, name) for name in ("hide_source", "private") if name in fields}:
        level.old_versions.update(**secrets)
    if "practice" in fields:
        level.pools.filter(player=None, cohort=None).update(**level.pool_rules, stamp=uuid.uuid4())
        # A submitter who has chosen the shared pool is turned back by this.
        stored.update(digest=uuid.uuid4().hex)
