import json
import os
import subprocess
import sys

import pytest

from games.models import Weight
from scoring.detectors.outside.machines import RESERVED, read_machines
from scoring.detectors.registry import LONGEST_NAME
from scoring.errors import Refusal
from scoring.judging.puzzle.puzzle import BASELINE, POOLED
from tests.support.launcher import MANAGE
from tests.support.machines import machines_file, python

COMMAND = 'command = ["tool"]\n'
MODEL = 'url = "http://127.0.0.1:1/v1"\nmodel = "m"\n'


def refusal(folder, text):
    path = folder / "machines.toml"
    path.write_text(text)
    with pytest.raises(Refusal) as caught:
        read_machines(path)
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"[a]\n{COMMAND}wieght = 2", "[a] has an unknown key: wieght = 2. Did you mean weight?"),
        (f"[a]\n{COMMAND}{MODEL}", '[a] has both command = ["tool"] and url = "http://127.0.0.1:1/v1"'),
        ("[a]\nweight = 1", "[a] has neither a command nor a url"),
        (f"[horn]\n{COMMAND}", "[horn] has the name of a built-in machine"),
        (f"[none]\n{COMMAND}", "[none] has a name that is reserved"),
        (f"[{'a' * 41}]\n{COMMAND}", "has a name of 41 characters"),
        (f'["a=b"]\n{COMMAND}', "[a=b] needs a name that starts with a letter"),
        (f"[a]\n{COMMAND}weight = 1001", "[a] has weight = 1001. It must be a whole number from 0 to 1,000"),
        (f"[a]\n{COMMAND}weight = true", "[a] has weight = true"),
        (f"[a]\n{COMMAND}seconds = nan", "[a] has seconds = NaN"),
        (f"[a]\n{COMMAND}rounds = 2", "[a] has rounds = 2, which is only for a machine with a url"),
        ('[a]\ncommand = "tool --fast"', '[a] has command = "tool --fast". It must be a program and its arguments'),
        ("[a]\ncommand = []", "[a] has command = []"),
        (f'[a]\n{MODEL}send_hidden = "false"', '[a] has send_hidden = "false". It must be true or false'),
        ('[a]\nurl = "127.0.0.1:1"\nmodel = "m"', '[a] has url = "127.0.0.1:1"'),
        ('[a]\nurl = "http://127.0.0.1:1"', "[a] has a url but no model"),
        ("weight = 1", "weight = 1 belongs to no machine"),
        ("[a", "this is not TOML"),
    ],
)
def test_a_bad_file_is_refused_by_machine_key_and_value(tmp_path, text, message):
    assert message in refusal(tmp_path, text)


@pytest.mark.parametrize(
    "line", ['api_key = "sk-1234"', 'key_variable = "sk-1234"', 'url = "http://me:sk-1234@127.0.0.1/v1"']
)
def test_a_key_in_the_wrong_place_is_not_repeated(tmp_path, line):
    message = refusal(tmp_path, f"[a]\n{line}")
    assert line.split()[0] in message and "sk-1234" not in message


def test_names_fit_the_weights_and_the_reports():
    assert Weight._meta.get_field("detector").max_length == LONGEST_NAME
    assert {BASELINE, POOLED} < set(RESERVED)


def manage(folder, machines, *arguments):
    variables = {"LOOPWRIGHT_MACHINES": str(machines), "DJANGO_SETTINGS_MODULE": "config.settings"}
    command = [sys.executable, MANAGE, *arguments]
    return subprocess.run(command, env=os.environ | variables, cwd=folder, capture_output=True, text=True)


def test_a_bad_file_stops_the_start_with_one_line(tmp_path):
    done = manage(tmp_path, machines_file(tmp_path, weight=-1), "check")
    assert (done.returncode, done.stderr.count("\n"), "[mine] has weight = -1" in done.stderr) == (1, 1, True)


def test_a_machine_of_the_file_is_in_detect_and_in_the_schema(tmp_path):
    machines = machines_file(tmp_path, command=python("print('y == 2 * x')"))
    (tmp_path / "t.csv").write_text("x,y\n1,2\n2,4\n")
    found = json.loads(manage(tmp_path, machines, "detect", "t.csv", "--detector", "mine", "--json").stdout)
    assert [(each["detector"], each["text"]) for each in found["facts"]] == [("mine", "y == 2 * x")]
    assert "- mine\n" in manage(tmp_path, machines, "spectacular").stdout
