"""Importing files as an owner would."""

import io
import json

from django.core.management import call_command


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def imported(*arguments):
    """What `import_levels` says of each level."""
    output = io.StringIO()
    call_command("import_levels", *arguments, "--json", stdout=output)
    return json.loads(output.getvalue())["levels"]
