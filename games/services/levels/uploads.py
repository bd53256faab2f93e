"""Files that wait for a worker to make levels of them, since reading one can need the solver."""

import hashlib
import posixpath
import re
import tempfile
import uuid
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path, PurePath

from games.models import Player, Upload
from games.models.levels import Progress
from games.services.levels import preparing
from games.services.levels.importing import Imported, Options, digest_of, import_file
from games.services.work import attempts, locks, waking
from scoring import engine
from scoring.errors import Refusal

MAX_HEADERS = 500


def fault_of_headers(name: str, headers: Mapping[str, str], contracts: str | None) -> str | None:
    """Why these headers cannot go with a file of this name."""
    if headers and not engine.is_program(PurePath(name)):
        return "Only a C file has headers."
    if len(headers) > MAX_HEADERS:
        return f"The limit is {MAX_HEADERS} headers."
    if not all(path.isprintable() and 0 < len(path) <= 200 for path in headers):
        return "A header's name has from 1 to 200 characters, which must be printable."
    return (
        f'The contracts are in "{contracts}", which is not among them.' if contracts not in (None, *headers) else None
    )


def queue_upload(
    name: str,
    content: bytes,
    options: Options,
    *,
    declarations: bytes = b"",
    headers: engine.Headers = None,
    origin: str = "",
    uploaded_by: Player | None = None,
) -> Upload:
    """Leave a file for a worker to import. Its levels appear in `upload.levels`, or the cause in `upload.error`."""
    name = PurePath(name).name
    upload = Upload.objects.create(
        name=name,
        content=content,
        declarations=declarations,
        # PostgreSQL cannot hold a NUL, which C takes for a space.
        headers={posixpath.normpath(path): text.replace("\0", " ") for path, text in (headers or {}).items()},
        options=asdict(options),
        origin=origin or f"upload:{uuid.uuid4()}",
        digest=digest_of(name, hashlib.sha256(content).hexdigest(), options, headers),
        uploaded_by=uploaded_by,
    )
    waking.background()
    return upload


def read_next_upload() -> bool:
    """Whether there was one."""
    with locks.hold(locks.UPLOADS) as held:
        upload = Upload.objects.filter(state=Progress.WAITING).order_by("pk").first() if held else None
        if upload is None:
            return False
        stored = Upload.objects.filter(pk=upload.pk)
        try:
            with attempts.counted(upload):
                imported = _read(upload)
        except attempts.OUTAGES:
            raise
        except Exception as error:
            if isinstance(error, Refusal):
                error.file = PurePath(error.file).name
            stored.update(state=Progress.FAILED, error=preparing.explain(error))
        else:
            known = [each.level.slug for each in imported if each.change == "unchanged"]
            note = f"Already imported as {', '.join(known)}." if known else ""
            # Only now is it known which of its headers count.
            digest = imported[0].level.digest if imported else upload.digest
            stored.update(state=Progress.DONE, content=b"", declarations=b"", headers={}, digest=digest, error=note)
        return True


def _read(upload: Upload) -> list[Imported]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / upload.name
        path.write_bytes(upload.content)
        if upload.declarations:
            path.with_name(re.sub(r"(?i)\.dtrace(\.gz)?$", "", path.name) + ".decls").write_bytes(upload.declarations)
        return import_file(path, Options(**upload.options), upload.origin, upload)
