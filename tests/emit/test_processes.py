"""Rendering on several cores. Each case has its own interpreter, since threads turn that off."""

import os
import sys

from bngen import processes
from bngen.curve import load_field
from bngen.driver.library import render_library
from bngen.request import Request
from support import bngen, run

PRELUDE = "import os; from bngen.processes import *; parent = os.getpid()\n"
FORKS = sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1


def python(code):
    return run(sys.executable, "-c", PRELUDE + code, check=False, timeout=60)


def test_jobs_run_side_by_side():
    job = "lambda: (time.sleep(0.5), os.getpid())[1]"
    done = python(f"import time; print(len(set(results_of([{job}] * 2))))")
    assert done.stdout.strip() == str(1 + FORKS)


def test_the_first_failure_is_raised_once_and_by_the_caller():
    done = python("results_of([int, lambda: int('x'), lambda: 1 / 0, lambda: 'y' * 10**7])")
    assert (
        done.returncode == 1 and done.stderr.count("Error") == done.stderr.count("ValueError") == 1
    )


def test_workers_give_every_result_in_order():
    done = python("print(results_of([lambda j=j: j * j for j in range(50)], 3))")
    assert done.stdout.strip() == str([j * j for j in range(50)])


def test_the_jobs_of_a_worker_that_dies_run_again():
    job = "lambda: (time.sleep(0.05), os.getpid() == parent or os._exit(9))[1]"
    done = python(f"import time; print(results_of([{job}] * 4, 2))")
    assert done.stdout.strip() == str([True] * 4)


def test_the_files_do_not_depend_on_the_cores(tmp_path, monkeypatch):
    bngen("field", "f", "--modulus", "2^127 - 1", "-o", tmp_path)
    monkeypatch.setattr(processes, "can_fork", lambda: False)
    files = render_library(Request(load_field("f", "2^127 - 1"), "f")).files
    assert files == {name: (tmp_path / name).read_text() for name in files}
