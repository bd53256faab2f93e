"""Files that wait for a worker to make levels of them, since reading one can need the solver."""

import hashlib
import re
import tempfile
import uuid
from dataclasses import asdict
from pathlib import Path, PurePath

from games.models import Player, Upload
from games.models.levels import Progress
from games.services.levels import preparing
from games.services.levels.importing import Imported, Options, digest_of, import_file
from games.services.work import attempts, locks, waking
from scoring.errors import Refusal


def queue_upload(
    name: str,
    content: bytes,
    options: Options,
    *,
    declarations: bytes = b"",
    origin: str = "",
    uploaded_by: Player | None = None,
) -> Upload:
    """Leave a file for a worker to import. Its levels appear in `upload.levels`, or the cause in `upload.error`."""
    name = PurePath(name).name
    upload = Upload.objects.create(
        name=name,
        content=content,
        declarations=declarations,
        options=asdict(options),
        origin=origin or f"upload:{uuid.uuid4()}",
        digest=digest_of(name, hashlib.sha256(content).hexdigest(), options),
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
                known = [each.level.slug for each in _read(upload) if each.change == "unchanged"]
        except attempts.OUTAGES:
            raise
        except Exception as error:
            if isinstance(error, Refusal):
                error.file = PurePath(error.file).name
            stored.update(state=Progress.FAILED, error=preparing.explain(error))
        else:
            note = f"Already imported as {', '.join(known)}." if known else ""
            stored.update(state=Progress.DONE, content=b"", declarations=b"", error=note)
        return True


def _read(upload: Upload) -> list[Imported]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / upload.name
        path.write_bytes(upload.content)
        if upload.declarations:
            path.with_name(re.sub(r"(?i)\.dtrace(\.gz)?$", "", path.name) + ".decls").write_bytes(upload.declarations)
        return import_file(path, Options(**upload.options), upload.origin, upload)
