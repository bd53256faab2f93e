"""Running the command that an export gives."""

import os
import re
import shlex
import subprocess

from tests.support.tools import need

# Frama-C spends much of a short run on loading plug-ins that the command does not use.
ONLY_WP = ("-no-autoload-plugins", "-load-module", "wp")


def frama_c_command(export):
    """The command that an export's first comment gives. Its last word is the file's name."""
    return shlex.split(next(line for line in export.splitlines() if line.startswith("     frama-c ")))


def goals_left(export, folder, seconds=30):
    command = frama_c_command(export)
    (folder / command[-1]).write_text(export, encoding="utf-8")
    return goals_left_in(folder, command, seconds)


def goals_left_in(folder, command, seconds=30):
    words = [need(command[0]), *ONLY_WP, f"-wp-timeout={seconds}", *command[1:]]
    # Frama-C takes its folder from PWD.
    done = subprocess.run(words, cwd=folder, env=os.environ | {"PWD": str(folder)}, capture_output=True, text=True)
    counts = re.search(r"Proved goals: *(\d+) / ([1-9]\d*)", done.stdout)
    assert counts, f"{(folder / command[-1]).read_text()}\n{done.stdout}{done.stderr}"
    return int(counts[2]) - int(counts[1])


def rejects_tampering(export, old, new, folder):
    """The export itself must pass in the same short time, or running out of it would count as a rejection."""
    assert old in export
    seconds = next(each for each in (2, 10, 30) if goals_left(export, folder, each) == 0)
    return goals_left(export.replace(old, new), folder, seconds) > 0
