"""The compiler, the machine that runs its programs, and the building of a library with them."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from threading import Lock

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bngen.errors import InputError
from bngen.harness import platforms
from bngen.harness.faces import faces_of
from bngen.harness.library import Backend
from bngen.machine.platform import CrossCompiler, Toolchain

# A board has no room for the largest cases.
_HOSTED_ARENA = f"-DHARNESS_ARENA_BYTES={64 << 20}"
C_SOURCES = Path(str(files("bngen.harness") / "c"))
PROBE_SECONDS = 60

_CROSS = "aarch64|arm|i686|powerpc64le|riscv64|s390x"
# Debian's packages, by the program's name. No other is guessed.
_PACKAGES = {
    r"qemu-system-\w+": "qemu-system",
    r"qemu-\w+": "qemu-user",
    r"readelf": "binutils",
    r"llvm-(?:nm|readobj)(-\d+)?": r"llvm\1",
    r"cc": "gcc",
    rf"(arm-none-eabi|(?:{_CROSS})-linux-gnu(?:eabi|eabihf)?)-gcc": r"gcc-\1",
    r"(gcc|clang)(-\d+)?|valgrind|verilator|yosys|make|g\+\+": r"\g<0>",
}
# For each architecture, an emulator that has more features than the CPU may.
_EMULATORS = {"x86-64": ("qemu-x86_64", "-cpu", "max")}


Rewrite = Callable[[str], str]
"""A change to a source's assembly, made before it is assembled."""


class BuildError(Exception):
    """The compiler refused the library."""

    def __init__(self, subject: str, output: str) -> None:
        lines = [line.strip() for line in output.splitlines() if line.strip()]
        telling = (line for line in lines if "error" in line.lower() or "undefined" in line)
        super().__init__(next(telling, lines[-1] if lines else "no message"))
        self.subject, self.output = subject, output


def require(program: str, role: str, *packages: str | None) -> None:
    if shutil.which(program) is None:
        raise InputError(f"the {role} '{program}' {_absence(program, [*filter(None, packages)])}")


def _absence(program: str, packages: list[str]) -> str:
    """No package puts a program at a path that the user chose."""
    if Path(program).name != program:
        if not os.path.lexists(program):
            return "does not exist: check the path"
        return "is a folder" if Path(program).is_dir() else "is not an executable file"
    known = (x.expand(name) for key, name in _PACKAGES.items() if (x := re.fullmatch(key, program)))
    if packages := packages or list(known):
        return (
            f"is missing: install the package{'s' * (len(packages) > 1)} {' and '.join(packages)}"
        )
    is_here = os.path.lexists(program)
    return "is not on the PATH" + f": write ./{program} for the one in this folder" * is_here


def command_from(option: str, text: str, role: str) -> tuple[str, ...]:
    """The words of a command that the user gave, whose program is there."""
    words = split(text, option)
    if len(words) > 1 and not shutil.which(words[0]) and shutil.which(text):
        raise InputError(f"{option} is split at spaces, so quote the path: {option} \"'{text}'\"")
    try:
        if words:
            require(words[0], role)
    except InputError as error:
        raise InputError(f"{option}: {error}") from None
    return words


def split(command: str, option: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(command))
    except ValueError as error:
        raise InputError(f"cannot read {option}: {str(error).lower()}") from None


@cache
def _environment(package: str) -> Environment:
    return Environment(
        loader=FileSystemLoader([str(files(package) / "c"), C_SOURCES]),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )


def render(package: str, template: str, /, **context: object) -> str:
    """The template is in that package's folder c/, and may include those of the harness."""
    return _environment(package).get_template(template).render(context)


class Compiler:
    """Compiles into `work`. Sources that preprocess to the same text are compiled once.

    If `toolchain` has a board, programs get its start-up code, and no library at all.
    """

    def __init__(
        self,
        command: Sequence[str],
        cflags: Sequence[str],
        work: Path,
        pool: ThreadPoolExecutor,
        toolchain: Toolchain | None = None,
        cross: CrossCompiler | None = None,
    ) -> None:
        require(command[0], "C compiler")
        self._board = toolchain if toolchain and toolchain.board else None
        self.command = (*command, *["-ffreestanding"] * bool(self._board), "-O2", *cflags)
        self.packages = cross.packages if cross else []
        self.work = work
        self._link_flags = cross.link_flags if cross else []
        self._pool = pool
        self._locks: dict[str, Lock] = {}

    def _run(self, subject: str, *arguments: str | Path) -> bytes:
        try:
            done = subprocess.run(
                [*self.command, *arguments], stdin=subprocess.DEVNULL, capture_output=True
            )
        except OSError as error:
            raise InputError(f"cannot start '{self.command[0]}': {error.strerror}") from None
        if done.returncode:
            raise BuildError(subject, done.stderr.decode(errors="replace"))
        return done.stdout

    def architecture(self) -> str:
        try:
            text = self._run("probe.c", "-E", "-P", C_SOURCES / "probe.c").decode(errors="replace")
        except BuildError as error:
            raise InputError(f"`{shlex.join(self.command)}` does not work: {error}") from None
        found = re.search(r'"architecture="\s*"([^"]*)"', text)
        return found[1] if found else "other"

    def defines(self, macro: str) -> bool:
        macros = self._run("probe.c", "-dM", "-E", C_SOURCES / "probe.c")
        return f"#define {macro} ".encode() in macros

    def _object(self, source: Path, flags: Sequence[str], rewrite: Rewrite | None) -> Path:
        if source.is_relative_to(C_SOURCES) or source.is_relative_to(platforms.BOARDS):
            text = repr((source, *flags)).encode()  # bngen's own files vary with nothing else
        else:
            text = self._run(source.name, *flags, "-E", "-P", source)
        text += rewrite.__name__.encode() if rewrite else b""
        # Files that preprocess to nothing look alike, but one link must not get an object twice.
        name = f"{source.name}-{hashlib.sha256(text).hexdigest()[:16]}.o"
        target = self.work / name
        with self._locks.setdefault(name, Lock()):
            if not target.exists():
                self._compile(self._rewritten(source, flags, rewrite, target), flags, target)
        return target

    def _rewritten(
        self, source: Path, flags: Sequence[str], rewrite: Rewrite | None, target: Path
    ) -> Path:
        if rewrite is None:
            return source
        stage = ("-S",) if source.suffix == ".c" else ("-E", "-P")
        assembly = self._run(source.name, *flags, *stage, source, "-o", "-")
        (path := target.with_suffix(".s")).write_text(rewrite(assembly.decode()))
        return path

    def _compile(self, source: Path, flags: Sequence[str], target: Path) -> None:
        self._run(source.name, *flags, "-c", source, "-o", target)

    def start(
        self, sources: Iterable[Path], flags: Sequence[str] = (), rewrite: Rewrite | None = None
    ) -> dict[str, Future[Path]]:
        """Begins to compile in the background. The objects are by their source's name."""
        return {
            s.name: self._pool.submit(self._object, s.absolute(), flags, rewrite) for s in sources
        }

    def start_support(self, sources: Iterable[Path]) -> dict[str, Future[Path]]:
        """Like `start`, and adds the start-up code and I/O that a program needs here."""
        if self._board is None:
            return self.start([*sources, C_SOURCES / "io_stdio.c"], [_HOSTED_ARENA])
        board = [C_SOURCES / "io_board.c", C_SOURCES / "arm_division.c"]
        board += platforms.board_sources(self._board)
        # On Thumb-1, gcc's jump tables call a helper.
        return self.start([*sources, *board], [f"-I{platforms.BOARDS}", "-fno-jump-tables"])

    def link(self, name: str, inputs: Iterable[Path], flags: Sequence[str] = ()) -> Path:
        board = platforms.board_link_flags(self._board) if self._board else []
        return self.link_image(name, inputs, [*flags, *board])

    def link_image(self, name: str, inputs: Iterable[Path], flags: Sequence[str]) -> Path:
        """Links with no regard for the board."""
        self._run("linker", *inputs, *self._link_flags, *flags, "-o", self.work / name)
        return self.work / name


@dataclass(frozen=True)
class Machine:
    """What runs the compiler's programs: this CPU, or `runner`."""

    runner: tuple[str, ...]
    architecture: str
    pointer_bits: int
    byte_order: str
    cpu: str
    features: tuple[str, ...]

    def obstacle(self, backend: Backend) -> str | None:
        """Why the backend cannot run here, if it cannot."""
        if backend.architecture not in (None, self.architecture):
            return f"it is for {backend.architecture}, and the compiler's is {self.architecture}"
        if missing := [name for name in backend.cpu_features if name not in self.features]:
            return f"the CPU lacks {' and '.join(missing)}"
        return None

    def choice(self, backends: Sequence[Backend]) -> Backend | None:
        """The backend that a library should pick here when no macro pins one."""
        runnable = [
            backend
            for backend in backends
            if self.obstacle(backend) is None
            and not any(x.yields(backend, backends, self.features) for x in faces_of(backend))
        ]
        fitting = (b for b in runnable if b.architecture or b.word_bits <= self.pointer_bits)
        return next(fitting, runnable[0] if runnable else None)


def probe(compiler: Compiler, runner: Sequence[str] = ()) -> Machine:
    if runner:
        require(runner[0], "runner")
    command = shlex.join(compiler.command)
    program = compiler.work / "probe"
    try:
        if not program.exists():
            objects = compiler.start_support([C_SOURCES / "probe.c"])
            compiler.link(program.name, [future.result() for future in objects.values()])
    except BuildError as error:
        hint = f" (it needs {' and '.join(compiler.packages)})" if compiler.packages else ""
        raise InputError(f"`{command}` cannot build a C program{hint}: {error}") from None
    try:
        done = subprocess.run(
            [*runner, program],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=PROBE_SECONDS,
        )
        facts = dict(line.split("=", 1) for line in done.stdout.splitlines() if "=" in line)
        if done.returncode == 0 and "cpu" in facts:
            return Machine(
                tuple(runner),
                facts["architecture"],
                int(facts["pointer_bits"]),
                facts["byte_order"],
                facts["cpu"].strip(),
                tuple(facts["features"].split()),
            )
        cause = (done.stderr.strip() or f"no answer, status {done.returncode}").splitlines()[-1]
    except OSError as error:
        cause = str(error.strerror)
    except subprocess.TimeoutExpired:
        cause = f"no answer in {PROBE_SECONDS} s"
    where = f"under `{shlex.join(runner)}`" if runner else "here without an emulator"
    raise InputError(f"programs from `{command}` do not run {where}: {cause}")


def machine_for(backend: Backend, machine: Machine, compiler: Compiler) -> Machine | str:
    """The machine itself, or an emulator of features that it lacks; or else why there is none."""
    obstacle = machine.obstacle(backend)
    emulator = _EMULATORS.get(machine.architecture)
    if obstacle is None:
        return machine
    if machine.runner or emulator is None or backend.architecture != machine.architecture:
        return obstacle
    try:
        emulated = probe(compiler, emulator)
    except InputError as error:
        return f"{obstacle}, and {error}"
    return f"{obstacle}, as does {emulator[0]}" if emulated.obstacle(backend) else emulated
