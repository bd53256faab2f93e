import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from games.management.output import printable, replacing
from games.management.stored import DatabaseCommand
from games.management.waiting import working_on
from games.models import Level
from games.services.levels import patches, trees


class Command(DatabaseCommand):
    help = "Write a patch that adds the proved annotations to the original files, and changes no code."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("levels", nargs="*", metavar="LEVEL", help="slugs; by default, every level that was imported from a tree")
        add("--output", "-o", type=Path, required=True, metavar="FILE", help="where to write the patch")
        add("--root", type=Path, metavar="FOLDER", help="only the levels of the tree that holds this folder")
        add("--json", action="store_true", help="print one JSON object")

    def handle(self, *args: Any, levels: list[str], output: Path, root: Path | None, **options: Any) -> None:
        chosen = self._chosen(levels, root)
        if any(output.resolve() == Path(each.root, each.path) for each in chosen if each.root):
            raise CommandError(f"{output} is a level's own source. Give -o another name, such as {patches.FILE_NAME}.")
        with replacing(output, "utf-8") as file, working_on(f"{len(chosen)} levels"):
            patch = patches.patch_of(chosen)
            file.write(patch.text)
        if options["json"]:
            files = {"changed": patch.changed, "unchecked": patch.unchecked}
            found = {"levels": [asdict(each) for each in patch.fates], "counts": patch.counts, **files}
            self.stdout.write(json.dumps({"patch": str(output), "root": patch.root, **found}))
            return
        self.stdout.write("\n".join(patch.report()))
        place = f" in {patch.root}" * bool(patch.root)
        ending = f"Apply it{place} with git apply." if patch.diff else "It has nothing to apply."
        self.stdout.write(printable(f"Wrote {output}. {ending}"))

    def _chosen(self, slugs: list[str], root: Path | None) -> list[Level]:
        if slugs and root:
            raise CommandError("Give levels or --root, not both.")
        if slugs:
            found = {each.slug: each for each in patches.exportable().filter(slug__in=slugs)}
            if unknown := [each for each in slugs if each not in found]:
                raise CommandError(f'There is no prepared C level with the slug "{unknown[0]}".')
            return list(found.values())
        if root is None:
            chosen = list(patches.of_trees())
        else:
            chosen = list(patches.of_trees(str(root.resolve())) or patches.of_trees(str(trees.root_of([root]))))
        if not chosen:
            raise CommandError(f"No C level was imported{f' from {root}' if root else ''}. Use import_levels first.")
        return chosen
