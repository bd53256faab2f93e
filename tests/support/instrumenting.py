"""Instrumenting a C file, and building and running it as its owner would."""

import csv
import io
import os
import subprocess
from pathlib import Path

from django.core.management import call_command

from tests.support.tools import need

PROGRAMS = Path(__file__).parents[1] / "survey" / "instrumenting"
# Unset memory is filled with 0xFE on the stack and, by the sanitizer, with 0xBE on the heap.
STRICT = ["-Wall", "-Wextra", "-Werror", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
STRICT += ["-ftrivial-auto-var-init=pattern"]


def instrumented(source, folder, *flags):
    copy = folder / f"{source.stem}.traced.c"
    call_command("instrument", source, "-o", copy, *flags, stdout=io.StringIO())
    return copy


def built(program, *arguments):
    subprocess.run([need("gcc"), "-o", program, *arguments], check=True, timeout=120)
    return program


def ran(program, trace=None, **options):
    """Its exit status and output. The leak checker cannot work under a tracer, as in some containers."""
    settings = {"ASAN_OPTIONS": "detect_leaks=0"} | ({"LOOPWRIGHT_TRACE": str(trace)} if trace else {})
    done = subprocess.run([program], env=os.environ | settings, capture_output=True, text=True, timeout=60, **options)
    return done.returncode, done.stdout, done.stderr


def table(trace, function, point):
    (path,) = trace.glob(f"*.{function}.*.{point}.csv")
    return list(csv.DictReader(path.read_text().splitlines()))
