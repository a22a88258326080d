"""`bngen verify` in emulation, on each target that the default library leaves out."""

import json

import pytest

from bngen.machine.targets import builtin_targets
from support import THREE_WORD_CURVE, bngen_here, proved, tool, verified, wider

# Larger curves, and -O2, are for `make test-full`.
CURVE = THREE_WORD_CURVE
# test_doubles.py checks float-avx2 on the curve that it was made for.
OTHERS = [x.name for x in builtin_targets() if not x.auto and x.name != "float-avx2"]
# A chip adds no instruction to its core's target, so one stands for all in the quick tests.
FURTHER_CHIPS = [x.name for x in builtin_targets() if x.memory and x.name != "nrf9160"]


def check_all(directories, level):
    options = "--strict", "--json", "--jobs", 1, f"--cflags={level}"
    done = bngen_here("verify", *directories.values(), *options)
    assert done.stdout, done.stderr
    builds = [build for report in json.loads(done.stdout) for build in report["builds"]]
    outcomes = [(build["backend"], build["status"], build["failures"]) for build in builds]
    assert outcomes == [(name, "passed", []) for name in directories]
    assert done.returncode == 0, done.stderr


def test_every_other_target(library, sample_in_emulation, few_random_operands, small_sizes):
    """The coprocessor's model is slow, so it gets a field here, and a curve in asip/."""
    on_curves = {
        x: library(*CURVE, "--target", x) for x in OTHERS if x not in ("asip", *FURTHER_CHIPS)
    }
    # Kernels on doubles are C, which is slow at -O0.
    optimised = {x: on_curves.pop(x) for x in OTHERS if x.startswith("float")}
    optimised["asip"] = library("field", "f", "--modulus", "2^128 + 51", "--target", "asip")
    check_all(on_curves, "-O0")
    check_all(optimised, "-Og")


@pytest.mark.wider
def test_every_other_target_on_every_case(library):
    check_all({name: library(*CURVE, "--target", name) for name in OTHERS}, "-O1")


@pytest.mark.wider
@pytest.mark.parametrize(
    ("target", "goal"), [("cortex-m33", "size"), ("nrf9160", "size"), ("float-avx2", "speed")]
)
def test_further_variants(library, target, goal):
    directory = library(*CURVE, "--target", target, "--optimize", goal)
    build = verified(directory, "--cflags=-O1")[target]
    assert (build["backend"], build["status"]) == (target, "passed")


def test_every_other_target_is_proved(library):
    """The field's five words go in uneven strips, and its top word is one bit."""
    for name in (target.name for target in builtin_targets() if not target.auto):
        assert proved(library("field", "f", "--modulus", "2^128 + 51", "--target", name))[name]


@pytest.mark.parametrize(
    "options",
    [
        "asip",
        wider("cortex-m33 --optimize size"),
        wider("float-c"),
        wider("riscv32"),
        wider("nrf9160"),
        wider("nrf9160 --optimize size"),
        wider("rp2040"),
    ],
)
def test_the_routines_of_other_targets_are_proved(library, options):
    (backend,) = proved(library(*CURVE, "--target", *options.split())).values()
    assert len(backend["routines"]) > 60


@pytest.mark.wider
def test_thumb_1_with_gcc(library):
    directory = library("field", "f", "--modulus", "2^221 - 3", "--target", "cortex-m0plus")
    compiler = f"{tool('arm-none-eabi-gcc')} -mcpu=cortex-m0plus -mthumb"
    assert verified(directory, "--cc", compiler)["cortex-m0plus"]["status"] == "passed"
