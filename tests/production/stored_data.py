"""Writes a small played database under stored/, which every later version must open and play on.

python -m tests.production.stored_data

Run it for each release that changes what is stored. A released version's file is never written again.
"""

import gzip
import tempfile
from pathlib import Path

from scoring import VERSION
from tests.support.launcher import Service, wait_until
from tests.support.service import AREA, CUBE, LEVELS, SQUARES

STORED = Path(__file__).parent / "stored"
PASSWORD = "a stored password"


def sign_in(service, name):
    return service.visitor(service.visitor().post("tokens/", name=name, password=PASSWORD).json()["token"])


def _version(path):
    return [int(part) for part in path.name.removesuffix(".sqlite3.gz").split(".")]


def restore(folder, stored=None):
    """Put a stored database, by default the latest, where a `Service` on this folder will find it."""
    path = folder / "data" / "loopwright.sqlite3"
    path.parent.mkdir(parents=True)
    path.write_bytes(gzip.decompress((stored or max(STORED.iterdir(), key=_version)).read_bytes()))
    return path


def main():
    with tempfile.TemporaryDirectory() as name, Service(name) as service:
        folder, source = Path(name), (LEVELS / "cubes.c").read_text()
        (folder / "squares.csv").write_text(SQUARES)
        for slug in ("cubes", "lesson"):
            (folder / f"{slug}.c").write_text(source)
        # Through the upload queue, which records no path of this machine.
        service.manage(
            "shell",
            "--command",
            "from games.services.levels.importing import Options\n"
            "from games.services.levels.uploads import queue_upload\n"
            "for name in ('cubes.c', 'lesson.c', 'squares.csv'):\n"
            "    queue_upload(name, open(name, 'rb').read(), Options(practice=name == 'lesson.c'))",
        )
        ada, bob = (service.register(name, password=PASSWORD) for name in ("ada", "bob"))
        wait_until(lambda: len(ada.get("levels/").json()["results"]) == 3, 300, "the levels", every=1)
        for text in ("k <= 5", "k == k", "k >= 0", CUBE):
            ada.play("cubes", text)
        assert bob.play("cubes", "first >= 1 + 3*k*k")["points"]
        ada.play("lesson", CUBE)
        ada.play("squares", AREA)
        service.manage("backup", "copy")
        STORED.mkdir(exist_ok=True)
        with (STORED / f"{VERSION}.sqlite3.gz").open("xb") as stored:
            stored.write(gzip.compress((folder / "copy").read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
