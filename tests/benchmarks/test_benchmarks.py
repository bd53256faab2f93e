"""The benchmarks reach into the engine, and most need data that is not here. A move must not break them unseen."""

import pkgutil
import subprocess
import sys

import benchmarks
from tests.support.launcher import MANAGE
from tests.support.tools import slow

# Importing these sets a process up, for a fuzzer or for the empty stack.
NOT_IMPORTED = {"fuzz", "empty", "empty_settings"}


def python(*words):
    done = subprocess.run([sys.executable, *words], cwd=MANAGE.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@slow
def test_every_benchmark_finds_what_it_imports():
    names = {each.name for each in pkgutil.iter_modules(benchmarks.__path__)} - NOT_IMPORTED
    assert {"campaign", "detectors", "prepared"} <= names
    setup = "import os, django; os.environ['DJANGO_SETTINGS_MODULE'] = 'tests.settings'; django.setup()"
    python("-c", "\n".join([setup, *(f"import benchmarks.{each}" for each in sorted(names))]))


@slow
def test_the_audit_is_measured_beside_lark():
    printed = python("-m", "benchmarks.audit", "--count", "50", "--times", "1")
    assert "50 assertions" in printed and "times Lark" in printed
