"""`bngen bench`: times the backends that this CPU runs, and counts what the others cost."""

import math
import shlex
import subprocess
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from platform import machine as host_architecture
from tempfile import TemporaryDirectory
from typing import Any

import click

from bngen.errors import InputError, suggestion
from bngen_verify import bench_program
from bngen_verify.asip.programs import CYCLES, Cycles, simulation_of
from bngen_verify.asip.tables import SimulatedCycles
from bngen_verify.bench_program import Operation
from bngen_verify.costs.report import BackendCosts, ratio_line
from bngen_verify.library import Backend, Kernel, Library, load
from bngen_verify.platforms import Platform
from bngen_verify.sites import Site, Sites, Tools, foreign_obstacle, shimmed
from bngen_verify.toolchain import BuildError, Compiler

# Short enough that some batch escapes every interruption, and long against the clock's step.
BATCH_NANOSECONDS = 400_000
_PEAK = "peak"


@dataclass(frozen=True)
class Options:
    targets: Sequence[str]
    tools: Tools
    kernels: bool
    only: Sequence[str]
    rounds: int
    profile: bool
    hot_in_ram: bool


@dataclass
class BackendTimes:
    """Nanoseconds a call, by name. `reason` says why a backend was not timed."""

    target: str
    reason: str | None = None
    functions: dict[str, float] = field(default_factory=dict)
    kernels: dict[str, float] = field(default_factory=dict)
    multiplications: dict[str, int] = field(default_factory=dict)  # on vectors, by the shim's count
    multiplier: dict[str, float] = field(default_factory=dict)  # one instruction, at its peak rate

    def multiplication_lines(self) -> list[str]:
        lines = ["", f"IFMA instructions on {self.target}, counted by its shim"]
        width = max(map(len, self.multiplications), default=0)
        for name, count in self.multiplications.items():
            lines.append(f"{name:{width}}  {count:>11,}")
            if self.multiplier:
                share = count * self.multiplier[_PEAK] / self.functions[name]
                lines[-1] += f"  {share:4.0%} of the multiplier's peak rate"
        return lines if self.multiplications else []


def _duration(nanoseconds: float | None) -> str:
    if nanoseconds is None:
        return "-"
    scale, unit = next(
        s for s in ((1e6, "ms"), (1e3, "us"), (1, "ns")) if nanoseconds >= s[0] or s[0] == 1
    )
    value = nanoseconds / scale
    return f"{value:.{2 if value < 10 else 1}f} {unit}"


def _table(title: str, columns: dict[str, dict[str, float]]) -> list[str]:
    names = list(dict.fromkeys(name for column in columns.values() for name in column))
    if not names:
        return []
    rows = [[title, *columns]]
    rows += [[name, *(_duration(times.get(name)) for times in columns.values())] for name in names]
    first, rest = max(len(row[0]) for row in rows), max(len(c) for row in rows for c in row[1:])
    return [
        "",
        *(row[0].ljust(first) + "".join(c.rjust(rest + 2) for c in row[1:]) for row in rows),
    ]


@dataclass
class Timings:
    """`cpu` and `compiler` are those of the timed backends, if there are any."""

    name: str
    cpu: str | None
    compiler: str | None
    rounds: int
    backends: list[BackendTimes] = field(default_factory=list)
    emulated: list[BackendCosts] = field(default_factory=list)
    simulated: list[SimulatedCycles] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {"format": 1, "unit": "ns", **asdict(self)}

    def as_text(self) -> str:
        run = [backend for backend in self.backends if backend.reason is None]
        title = f"{self.name} on {self.cpu}, `{self.compiler}`, fastest of {self.rounds} batches"
        timed = [
            *[title] * bool(run),
            *(f"{b.target} not run: {b.reason}" for b in self.backends if b.reason),
            *_table("function", {backend.target: backend.functions for backend in run}),
            *_table("kernel", {backend.target: backend.kernels for backend in run}),
            *(line for b in run for line in ratio_line(f"on {b.target}", b.functions)),
            *(line for backend in self.backends for line in backend.multiplication_lines()),
        ]
        parts = [timed, *(x.lines(self.name) for xs in (self.emulated, self.simulated) for x in xs)]
        return "\n\n".join("\n".join(lines) for lines in parts if lines)


class _Timer:
    """A backend's program, which waits to be told what to time."""

    def __init__(self, target: str, program: Path) -> None:
        self._target = target
        self._process = subprocess.Popen(
            [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def batch(self, operation: int, count: int) -> int:
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(f"{operation} {count}\n".encode())
        if line := self._process.stdout.readline():
            return int(line)
        raise click.ClickException(
            f"{self._target} crashed or failed its self-test: `bngen verify` tells more"
        )


@dataclass
class _Series:
    """The batches of one operation on one backend. Its best time so far is `times[name]`."""

    timer: _Timer
    operation: int
    name: str
    times: dict[str, float]
    count: int = 1
    calls_at_once: int = 1

    def calibrate(self) -> None:
        while (elapsed := self.timer.batch(self.operation, self.count)) < BATCH_NANOSECONDS / 4:
            self.count *= 4
        elapsed = min(elapsed, self.timer.batch(self.operation, self.count))
        self.count = math.ceil(self.count * BATCH_NANOSECONDS / max(elapsed, 1))

    def sample(self) -> None:
        each = round(self.timer.batch(self.operation, self.count) / self.count, 2)
        each /= self.calls_at_once
        self.times[self.name] = min(each, self.times.get(self.name, each))


def _check_names(library: Library, options: Options) -> None:
    functions = {operation.name for operation in bench_program.operations(library.manifest)}
    kernels = {kernel.name for target in library.kernels.values() for kernel in target}
    for name in options.only:
        if name in kernels - functions and not options.kernels:
            raise InputError(f"'{name}' is a kernel: add --kernels")
        if name not in functions | kernels:
            raise InputError(
                f"nothing called '{name}' is timed{suggestion(name, functions | kernels)}"
            )


def _wanted(
    library: Library, backend: Backend, options: Options
) -> tuple[list[Operation], list[Kernel]]:
    def wanted(name: str) -> bool:
        return not options.only or name in options.only

    operations = [o for o in bench_program.operations(library.manifest) if wanted(o.name)]
    kernels = [k for k in library.kernels[backend.target] if options.kernels and wanted(k.name)]
    return operations, kernels


def _timer(
    library: Library, backend: Backend, options: Options, compiler: Compiler, *flags: str
) -> _Timer:
    main = compiler.work / f"{backend.macro}-main.c"
    main.write_text(
        bench_program.timed_source(library, backend, *_wanted(library, backend, options))
    )
    try:
        objects = compiler.start([*library.sources, main], [*library.flags(backend), *flags])
        program = compiler.link(backend.macro, [future.result() for future in objects.values()])
    except BuildError as error:
        raise click.ClickException(f"{backend.target} does not build: {error}") from None
    return _Timer(backend.target, program)


def _start(
    library: Library,
    backend: Backend,
    options: Options,
    compiler: Compiler,
    times: BackendTimes,
    stack: ExitStack,
) -> list[_Series]:
    operations, kernels = _wanted(library, backend, options)
    timer = stack.enter_context(closing(_timer(library, backend, options, compiler)))
    rows = [(o.name, times.functions) for o in operations]
    rows += [(k.name, times.kernels) for k in kernels]
    series = [_Series(timer, number, name, table) for number, (name, table) in enumerate(rows)]
    peak = _Series(timer, len(rows), _PEAK, times.multiplier, 1, bench_program.PEAK_CHAINS)
    return series + [peak] * bool(times.multiplications)


def _multiplications(
    library: Library, backend: Backend, options: Options, host: Site
) -> dict[str, int]:
    if backend.shim is None or host.machine.obstacle(shimmed(backend)):
        return {}
    macros = backend.shim.macro, f"{backend.shim.counter_macro}=shim_multiplications", "COUNTS"
    flags = (f"-D{macro}" for macro in macros)
    operations, _ = _wanted(library, backend, options)
    with closing(_timer(library, backend, options, host.compiler, *flags)) as counter:
        counts = {o.name: counter.batch(number, 1) for number, o in enumerate(operations)}
    return {name: count for name, count in counts.items() if count}


def _time(
    library: Library,
    backends: Sequence[Backend],
    options: Options,
    host: Site,
    progress: Callable[[str], None],
) -> list[BackendTimes]:
    results = [BackendTimes(b.target, host.machine.obstacle(b)) for b in backends]
    for backend, times in zip(backends, results, strict=True):
        times.multiplications = _multiplications(library, backend, options, host)
        if times.reason and options.targets and not times.multiplications:
            raise InputError(f"cannot run {times.target}: {times.reason}")
    with ExitStack() as stack:
        series: list[_Series] = []
        for backend, times in zip(backends, results, strict=True):
            if times.reason is None:
                progress(f"building {backend.target}")
                series += _start(library, backend, options, host.compiler, times, stack)
        if series:
            progress("timing")
        # An operation runs on each backend in turn, so that all meet the same load and clock speed.
        series.sort(key=lambda one: one.operation)
        for one in series:
            one.calibrate()
        for one in series * options.rounds:
            one.sample()
    return results


def _count(
    library: Library,
    backend: Backend,
    platform: Platform,
    options: Options,
    sites: Sites,
    progress: Callable[[str], None],
) -> BackendCosts:
    try:
        from bngen_verify.costs import measuring
    except ImportError as error:
        raise InputError(
            f"{error.name} is missing: install bngen's `bench` extra "
            "(the Python packages unicorn, capstone and pyelftools)"
        ) from None
    compiler = sites.cross_compiler(platform.toolchain)
    if obstacle := foreign_obstacle(compiler, backend, platform):
        raise InputError(obstacle)
    progress(f"counting {backend.target}")
    try:
        costs = measuring.measure(
            library,
            backend,
            platform,
            compiler,
            *_wanted(library, backend, options),
            hot_in_ram=options.hot_in_ram,
            profile=options.profile,
        )
    except BuildError as error:
        raise click.ClickException(f"{backend.target} does not build: {error}") from None
    if isinstance(costs, str):
        raise click.ClickException(f"{backend.target} {costs}: `bngen verify` tells more")
    return costs


def _simulate(
    library: Library, backend: Backend, options: Options, sites: Sites
) -> SimulatedCycles:
    programs, model = simulation_of(library, backend, sites)
    operations, kernels = _wanted(library, backend, options)
    source = bench_program.simulated_source(library, backend, operations, kernels)
    counts = CYCLES.iter_unpack(model.output_of(programs.from_text(source)))
    return SimulatedCycles(
        backend.target,
        model.variant.name,
        shlex.join(programs.compiler.command),
        {operation.name: Cycles(*next(counts)) for operation in operations},
        {kernel.name: Cycles(*next(counts)) for kernel in kernels},
    )


def measure(directory: Path, options: Options, progress: Callable[[str], None]) -> Timings:
    library = load(directory)
    _check_names(library, options)
    backends = [b for b in library.select(options.targets, dispatch=False).values() if b]
    timings = Timings(library.manifest.constants.name, None, None, options.rounds)
    with (
        TemporaryDirectory(prefix="bngen-bench-") as work,
        closing(Sites(options.tools, Path(work))) as sites,
    ):
        if native := [backend for backend in backends if sites.platform_for(backend) is None]:
            if isinstance(host := sites.host, InputError):
                raise host
            timings.cpu = host.machine.cpu or host_architecture()
            timings.compiler = shlex.join(host.compiler.command)
            timings.backends = _time(library, native, options, host, progress)
        for backend in backends:
            if platform := sites.platform_for(backend):
                try:
                    if platform.toolchain.simulated:
                        progress(f"simulating {backend.target}")
                        timings.simulated.append(_simulate(library, backend, options, sites))
                        continue
                    costs = _count(library, backend, platform, options, sites, progress)
                except InputError as error:
                    if options.targets:
                        raise InputError(f"cannot run {backend.target}: {error}") from None
                    costs = BackendCosts(backend.target, str(error))
                timings.emulated.append(costs)
    results: list[BackendTimes | BackendCosts] = [*timings.backends, *timings.emulated]
    counted = any(times.multiplications for times in timings.backends)
    if all(result.reason for result in results) and not (counted or timings.simulated):
        raise InputError(f"cannot run {results[0].target}: {results[0].reason}")
    return timings
