from typing import Any

from django.conf import settings

from games.management.stored import DatabaseCommand
from games.services.boards import importing
from games.services.levels import pack
from games.services.play import recording
from games.services.work import background, waking


class Command(DatabaseCommand):
    help = "Migrate, and leave the pack's new and changed levels and boards for the background worker. So does `serve`."

    def handle(self, *args: Any, **options: Any) -> None:
        # A bad rule file is refused now, not at the first verdict.
        recording.shape_rules(settings.SHAPE_RULES)
        background.resume()
        if settings.PACK_DIR and (queued := pack.queue_pack(settings.PACK_DIR)):
            self.stdout.write(f"Preparing {queued} levels, the tutorial first.")
            waking.helper()
        if settings.PACK_DIR and (queued := importing.queue_pack(settings.PACK_DIR)):
            self.stdout.write(f"Preparing {queued} boards, after the levels.")
