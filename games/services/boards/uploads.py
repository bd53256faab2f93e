"""A board's file from the desk. It waits among the levels' uploads, since reading it can need a solver."""

import tempfile
from pathlib import Path, PurePath

from games.models import Board, Player, Upload
from games.services.boards import importing
from games.services.work import waking
from scoring.boards import process


def queue_upload(name: str, content: bytes, by: Player, *, practice: bool, private: bool) -> Upload:
    name, options = PurePath(name).name, {"board": {"practice": practice, "private": private}}
    upload = Upload.objects.create(name=name, content=content, options=options, origin=f"upload:{name}", uploaded_by=by)
    waking.background()
    return upload


def is_of_a_board(upload: Upload) -> bool:
    return "board" in upload.options


def read(upload: Upload) -> None:
    """Raises Refusal."""
    with tempfile.TemporaryDirectory() as folder, process.ended_afterwards():
        path = Path(folder) / upload.name
        path.write_bytes(upload.content)
        board, _ = importing.import_file(path, origin=upload.origin, **upload.options["board"])
    Upload.objects.filter(pk=upload.pk).update(digest=board.digest)


def board_of(upload: Upload) -> Board | None:
    """The one that it made, or was found to be."""
    return Board.objects.filter(digest=upload.digest).first()
