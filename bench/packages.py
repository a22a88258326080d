"""`python -m bench.packages`: what the Rust and Go packages add to the time of a pairing."""

import json
import random
import shutil
import statistics
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from bench import host, ours
from bench.tools import BUILD, WORKERS, build_if_stale, progress, require, run, version
from bench.worker import CheckFailed
from bngen.errors import InputError

_SOURCES = WORKERS / "packages"
_BATCH = 4  # pairings, after one more as a warm-up
_ALLOWED_RATIO = 1.03


def _build_c(library: Path) -> Path:
    program, sources = library.parent / "pairing", [_SOURCES / "pairing.c", *library.glob("*.[cS]")]
    build = partial(run, "cc", "-O2", "-I", library, *sorted(sources), "-o", program)
    build_if_stale(program, [*sources, *library.glob("*.h")], [version("cc", "--version")], build)
    return program


def _build_rust(library: Path) -> Path:
    """As an example of the crate, which links as any other program that uses it."""
    crate = library / "rust"
    (crate / "examples").mkdir(exist_ok=True)
    shutil.copy(_SOURCES / "pairing.rs", crate / "examples")
    run("cargo", "build", "--release", "--example", "pairing", "--target-dir", "target", cwd=crate)
    return crate / "target/release/examples/pairing"


def _build_go(library: Path) -> Path:
    folder = library / "go/pairing"
    folder.mkdir(exist_ok=True)
    shutil.copy(_SOURCES / "pairing.go", folder)
    run("go", "build", "-o", "pairing", cwd=folder)
    return folder / "pairing"


def _build(curve: str, target: str) -> dict[str, Path]:
    """Each with its toolchain's defaults, as a user gets it."""
    require(["cc", "cargo", "go"])
    library = BUILD / "packages" / curve / Path(target).name / "library"
    library.parent.mkdir(parents=True, exist_ok=True)
    options = "--prefix", "bn", "--target", target, "--package", "rust", "--package", "go"
    run(ours.generator(), "generate", curve, "-o", library, "--force", *options)
    programs = {}
    for name, build in {"C": _build_c, "Rust": _build_rust, "Go": _build_go}.items():
        progress(f"building {curve} for {name}")
        programs[name] = build(library)
    return programs


def _measure(programs: dict[str, Path], rounds: int) -> tuple[dict[str, list[float]], str]:
    """Each program's nanoseconds for a pairing in each round, and the target that they all used."""
    times: dict[str, list[float]] = {name: [] for name in programs}
    answers, shuffler = set(), random.Random(1)
    with ExitStack() as stack:
        start = partial(subprocess.Popen, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        workers = [(name, stack.enter_context(start([path]))) for name, path in programs.items()]
        for _ in range(rounds):
            shuffler.shuffle(workers)
            for name, worker in workers:
                assert worker.stdin and worker.stdout
                print(_BATCH, file=worker.stdin, flush=True)
                if not (answer := worker.stdout.readline()):
                    raise CheckFailed(f"the {name} program stopped")
                nanoseconds, backend, value = answer.split()
                times[name].append(int(nanoseconds) / _BATCH)
                answers.add((backend, value))
    if len(answers) > 1:
        raise CheckFailed("the programs differ in their target or in the pairing's value")
    return times, backend


def _figures(times: list[float], c_times: list[float]) -> dict[str, float]:
    return {
        "minimum_ns": min(times),
        "ratio": min(times) / min(c_times),
        "median_ratio": statistics.median(a / b for a, b in zip(times, c_times, strict=True)),
    }


@click.command(context_settings={"show_default": True})
@click.option("--curve", default="alt_bn128", help="A built-in curve.")
@click.option("--target", default="auto", help="bngen's target.")
@click.option("--rounds", default=2000, type=click.IntRange(1), help="Batches for each language.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def main(curve: str, target: str, rounds: int, as_json: bool) -> None:
    """Time a pairing from C, Rust and Go by turns. Exit with 1 if a package adds 3% or more."""
    try:
        programs = _build(curve, target)
        host.pin(host.choose_core(None))
        times, backend = _measure(programs, rounds)
    except (InputError, CheckFailed) as error:
        progress(f"bench: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
    rows = {name: _figures(own, times["C"]) for name, own in times.items()}
    if as_json:
        print(json.dumps({"curve": curve, "target": backend, "cpu": host.cpu_name(), **rows}))
    else:
        print(f"{curve}, {backend}, {host.cpu_name()}, {rounds} rounds")
        print(f"{'':5}{'minimum':>12}{'over C':>9}{'median of the rounds':>23}")
        for name, row in rows.items():
            microseconds, ratio = row["minimum_ns"] / 1000, row["ratio"]
            print(f"{name:5}{microseconds:9.1f} µs{ratio:9.3f}{row['median_ratio']:23.3f}")
    sys.exit(any(row["ratio"] >= _ALLOWED_RATIO for row in rows.values()))


if __name__ == "__main__":
    main(prog_name="python -m bench.packages")
