"""Builds an emitted Zephyr sample against the stand-in for Zephyr, and runs it under qemu."""

import re
import sys

from support import ROOT, run, tool

STAND_IN = ROOT / "tests/integration/zephyr_stand_in"
LEVELS = {"-Os": [], "-O2": ["CONFIG_SPEED_OPTIMIZATIONS=y"]}


def configured(directory, build, *settings, check=True):
    """`settings` are lines that follow prj.conf."""
    tool("arm-none-eabi-gcc")
    build.mkdir(exist_ok=True)
    (build / "extra.conf").write_text("".join(f"{line}\n" for line in settings))
    options = f"-DZephyr_DIR={STAND_IN}", f"-DPYTHON={sys.executable}"
    folders = "-S", directory / "zephyr/samples/bls_verify", "-B", build
    extra = f"-DEXTRA_CONF_FILE={build / 'extra.conf'}"
    return run(tool("cmake"), *folders, *options, extra, check=check)


def emulated(directory, build, *settings, check=True):
    configured(directory, build, *settings)
    run("cmake", "--build", build)
    return on_cortex_m33(build / "app", check)


def on_cortex_m33(image, check=True):
    board = "-M", "mps2-an505", "-display", "none", "-monitor", "none", "-serial", "none"
    console = "-nic", "none", "-semihosting-config", "enable=on,target=native"
    program = "-kernel", image
    return run(tool("qemu-system-arm"), *board, *console, *program, check=check, timeout=300)


def stack_of(output):
    """The bytes used and the bytes given, by a run whose verdicts were right."""
    assert "the signed message: valid," in output and "another message: invalid," in output, output
    unused, size = map(int, re.search(r"stack: (\d+) of (\d+) bytes unused", output).groups())
    return size - unused, size
