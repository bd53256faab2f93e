"""Records a release under tests/production/stored/: a game in progress, its API's answers, and its public surface.

python -m tests.support.stored_data VERSION [THAT_RELEASE/manage.py]

Every later version must open the game, give the same answers and play on. A release's files are never written again.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from tests.support.launcher import MANAGE, Service, wait_until
from tests.support.service import AREA, CUBE, LEVELS, SQUARES
from tests.support.surface import surface

STORED = Path(__file__).parents[1] / "production" / "stored"
GAMES = sorted(STORED.glob("*.sqlite3.gz"), key=lambda path: [int(part) for part in path.name.split(".")[:3]])
PASSWORD = "a stored password"
PLAYERS = ("ada", "bob", "cyd", "boss")
SLUGS = ("cubes", "lesson", "squares", "fines", "narrow", "tiles")
# On the squares level, true and new.
EVEN = "(area - side*side) % 3 == 0"


def sign_in(service, name):
    return service.visitor(service.visitor().post("tokens/", name=name, password=PASSWORD).json()["token"])


def restore(folder, stored=STORED / "0.1.1.sqlite3.gz"):
    """Put a stored database, by default the first release's, where a `Service` on this folder will find it."""
    path = folder / "data" / "loopwright.sqlite3"
    path.parent.mkdir(parents=True)
    path.write_bytes(gzip.decompress(stored.read_bytes()))
    return path


def answers(service):
    """{"player path": answer} for all that the API says of the stored game."""
    own = ["me/", "assertions/", "levels/", "levels/lesson/"]
    public = ["leaderboard/", "leaderboard/?season=first", "seasons/", *(f"players/{name}/" for name in PLAYERS)]
    for slug in SLUGS:
        public += [f"levels/{slug}/", f"levels/{slug}/provers/", f"leaderboard/?level={slug}"]
    staff = ["staff/assertions/", "staff/queue/", "staff/decisions/"]
    found = {}
    for name in PLAYERS:
        visitor = sign_in(service, name)
        found |= {f"{name} {path}": visitor.get(path).json() for path in (public + staff if name == "boss" else own)}
    return found


def _import_levels(service):
    (service.folder / "squares.csv").write_text(SQUARES)
    (service.folder / "lesson.c").write_text((LEVELS / "cubes.c").read_text())
    service.manage("import_levels", LEVELS / "cubes.c", "squares.csv", STORED / "levels")
    service.manage("import_levels", "lesson.c", "--practice")
    service.manage(
        "shell",
        "--command",
        # These hold paths of this machine.
        "for each in Level.objects.all(): Level.objects.filter(pk=each.pk).update("
        "origin=f'upload:{each.slug}#', root='', path=each.path.rpartition('/')[2])",
    )


def _play(service):
    ada, bob, cyd, boss = (service.register(name, password=PASSWORD) for name in PLAYERS)

    def play(player, slug, text, verdict):
        played = player.play(slug, text)
        assert played["verdict"] == verdict, played
        return played["id"]

    def decide(assertion, review):
        assert boss.post("staff/decisions/", assertions=[assertion], review=review, note="Read twice.").ok
        wait_until(lambda: boss.get("staff/decisions/").json()["results"][0]["status"] == "applied")

    play(bob, "cubes", "first >= 1 + 3*k*k", "novel")
    # The season starts here, so that the first award is outside it.
    service.manage(
        "shell",
        "--command",
        "from django.utils import timezone\n"
        "Season.objects.create(slug='first', name='The first season', starts_at=timezone.now())\n"
        "Player.objects.filter(username='boss').update(is_staff=True, is_superuser=True)",
    )
    for text, verdict in {"k <= 5": "false", "k == k": "trivial", "k >= 0": "detectable", CUBE: "unproved"}.items():
        play(ada, "cubes", text, verdict)
    play(cyd, "cubes", "k*k*k == cube", "duplicate")

    play(ada, "lesson", CUBE, "unproved")
    play(cyd, "lesson", f"{CUBE} && first == 3*k*k + 3*k + 1", "novel")

    play(cyd, "squares", "area >= side", "detectable")
    rejected = play(bob, "squares", EVEN, "unproved")
    decide(rejected, "rejected")
    decide(play(cyd, "squares", "area >= side*side", "unproved"), "accepted")
    play(ada, "squares", AREA, "unproved")

    # It rests on `left >= 0`, which the baseline sees and cannot prove.
    play(ada, "tiles", "left >= -3", "detectable")

    play(bob, "fines", "day <= grace ==> owed == 0", "novel")
    play(cyd, "fines", "day > grace ==> 2*owed == (day - grace)*(day - grace + 1)", "novel")
    # False, since a char wraps. 0.1.1 proved it, and paid.
    cyd.play("narrow", "2*total == i*(i - 1)")


def main(version, manage=MANAGE):
    command = sys.executable, Path(manage).resolve()
    with tempfile.TemporaryDirectory() as name, Service(name, command, LOOPWRIGHT_METRICS_TOKEN="t") as service:
        _import_levels(service)
        _play(service)
        service.manage("backup", "copy")
        files = {
            "sqlite3.gz": gzip.compress((service.folder / "copy").read_bytes(), mtime=0),
            "answers.json.gz": gzip.compress(json.dumps(answers(service), indent=1).encode(), mtime=0),
            "surface.txt": "".join(f"{line}\n" for line in sorted(surface(service, sign_in(service, "boss")))).encode(),
            "detectors.md": (Path(manage).parent / "docs" / "detectors.md").read_bytes(),
        }
    for ending, content in files.items():
        with (STORED / f"{version}.{ending}").open("xb") as stored:
            stored.write(content)


if __name__ == "__main__":
    main(*sys.argv[1:])
