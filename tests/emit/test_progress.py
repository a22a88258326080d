"""The progress bar, on a pseudo-terminal and off one."""

import json
import os
import pty
import re
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from bngen import progress
from bngen.processes import results_of
from support import bngen, run, wider

FIELD = "field", "f", "--modulus", "2^127 - 1", "--target", "c64", "-o"


def on_terminal(*arguments, term="xterm"):
    """What Python writes to stdout, which is a pipe, and to stderr, which is the terminal."""
    ours, theirs = pty.openpty()
    command, shown = [sys.executable, *map(str, arguments)], b""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TTY_")}
    environment |= {"TERM": term, "COLUMNS": "100"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=environment) as child:
        os.close(theirs)
        with suppress(OSError):  # how Linux ends a terminal
            while chunk := os.read(ours, 1 << 16):
                shown += chunk
        out = child.stdout.read().decode()
    os.close(ours)
    assert child.returncode == 0, shown
    return out, shown.decode()


def percentages(shown):
    return [int(x) for x in re.findall(r"(\d+)%", shown)]


@pytest.fixture(scope="module")
def folder(library, tmp_path_factory):
    return shutil.copytree(library(*FIELD[:-1]), tmp_path_factory.mktemp("progress") / "f")


@pytest.mark.parametrize("label", ["generating", wider("proving c64")])
def test_a_terminal_gets_a_bar_and_stdout_is_untouched(folder, label):
    arguments = (*FIELD, folder) if label == "generating" else ("prove", folder)
    out, shown = on_terminal("-m", "bngen", *arguments, "--json")
    seen = percentages(shown)
    assert label in shown and seen == sorted(seen) and (seen[0], seen[-1]) == (0, 100)
    assert json.loads(out) and out == bngen(*arguments, "--json").stdout


def test_a_pipe_and_a_dumb_terminal_get_plain_lines(folder):
    assert bngen("prove", folder, env=os.environ | {"FORCE_COLOR": "1"}).stderr == "proving c64\n"
    assert on_terminal("-m", "bngen", "prove", folder, term="dumb")[1] == "proving c64\r\n"


def test_the_bar_follows_a_job_in_another_process_and_leaves_forking_on():
    script = """
import os, time
from bngen.processes import can_fork, results_of
from bngen.progress import Steps
from bngen.progress_bar import progress_bar

def job():
    for _ in Steps(range(5)):
        time.sleep(0.3)
    return os.getpid()

forks = can_fork()
with progress_bar("waiting"):
    print(len(set(results_of([job, job]))) == 1 + forks)
"""
    out, shown = on_terminal("-c", script)
    assert out == "True\n" and {60, 70, 80, 90} & set(percentages(shown))


def test_the_python_api_draws_nothing(tmp_path):
    script = f"import bngen; bngen.generate_field('f', '{tmp_path}', modulus=101, targets=['c64'])"
    assert on_terminal("-c", script) == ("", "")


def test_help_does_not_load_the_bar():
    imports = run(sys.executable, "-X", "importtime", "-m", "bngen", "--help").stderr
    assert "click" in imports and "rich.progress" not in imports


def test_parts_share_what_is_left():
    with progress.watched() as meter:
        with progress.part(0.5):
            halves = [meter.total for _ in progress.Steps("ab") for _ in progress.Steps("cd")]
        quarters = results_of([lambda: [meter.total for _ in progress.Steps("ef")]])
    assert (halves, quarters, meter.total) == ([0, 0.125, 0.25, 0.375], [[0.5, 0.75]], 1)
