"""For another machine: each call must run the same instructions on the same addresses, whatever
its secrets. It needs the `bench` extra."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing

import unicorn
from unicorn.unicorn_py3.unicorn import uclib

from bngen.harness.image import HOT_SECTION, Image
from bngen.harness.library import Backend, Library
from bngen.harness.listing import Listing
from bngen.harness.platforms import BOARDS, Platform
from bngen.harness.qemu_tracing import QemuTracer, build_plugin
from bngen.harness.toolchain import C_SOURCES, Compiler
from bngen.harness.trace_record import CHUNK, MOST_CHUNKS, TraceRecord
from bngen.harness.tracers import counter_of, traced_image
from bngen.harness.tracing import PAGE, CrashError, Tracer
from bngen.machine.platform import Core, Counter
from bngen_verify.leaks.calls import Call
from bngen_verify.leaks.program import CheckError, write_program

_VARIANTS = 3


class _Region(ctypes.Structure):
    _fields_ = (
        ("bytes", ctypes.POINTER(ctypes.c_uint8)),
        ("start", ctypes.c_uint64),
        ("is_big_endian", ctypes.c_uint64),
    )


def _require(status: int) -> None:
    if status:
        raise CrashError(f"could not be traced: {unicorn.UcError(status)}")


class _HookedTracer(Tracer):
    """Unicorn, with the means of recording that the tracer on qemu has."""

    def __init__(self, image: Image, counter: Counter, hooks: ctypes.CDLL) -> None:
        self._hooks, self._regions = hooks, list[_Region]()
        self.record = TraceRecord.in_dll(hooks, "trace")
        super().__init__(image, counter)

    def set_byte(self, name: str, value: int) -> None:
        self._cpu.mem_write(self._image.values[name], bytes([value]))

    def prepare(self) -> None:
        super().prepare()
        handle, kind = ctypes.byref(ctypes.c_size_t()), unicorn.UC_HOOK_BLOCK
        _require(uclib.uc_hook_add(self._cpu._uch, handle, kind, self._hooks.on_block, None, 1, 0))

    def run(self, entry: str, choice: int, *, recorded: bool = False) -> bool:
        """The hooks record every run."""
        self._choose(choice)
        self._run(entry)
        return not self._cpu.mem_read(self._image.values["bench_failed"], 1)[0]

    def _map(self, start: int) -> None:
        code = (x.span for x in self._image.sections if x.name in (".text", HOT_SECTION))
        if any(span.start < start + PAGE and start < span.stop for span in code):
            return super()._map(start)
        data = (ctypes.c_uint8 * PAGE)()
        self._regions.append(_Region(data, start, not self._image.little_endian))
        region, hooks = ctypes.byref(self._regions[-1]), self._hooks
        device = hooks.on_read, region, hooks.on_write, region
        return _require(uclib.uc_mmio_map(self._cpu._uch, start, PAGE, *device))


class _Recorder:
    """An emulator that holds one variant of the secrets."""

    def __init__(self, tracer: _HookedTracer | QemuTracer, variant: int) -> None:
        self._tracer = tracer
        tracer.set_byte("leaks_variant", variant)
        tracer.prepare()

    def hashes(self, choice: int, kept_chunk: int = MOST_CHUNKS) -> list[int]:
        record = self._tracer.record
        self._tracer.run("leaks_get_ready", choice)
        record.events = record.hash = record.block = 0
        record.kept_chunk = kept_chunk
        if not self._tracer.run("bench_run", choice, recorded=True):
            raise CrashError("refused its input")
        return list(record.hashes[: min(MOST_CHUNKS, -(-record.events // CHUNK))])

    def events(self, choice: int, chunk: int) -> list[tuple[int, int]]:
        self.hashes(choice, chunk)
        record = self._tracer.record
        return [(x[0], x[1]) for x in record.kept[: record.events - chunk * CHUNK]]


def _tracers(
    image: Image, platform: Platform, host: Compiler, cleanup: ExitStack
) -> Iterator[_HookedTracer | QemuTracer]:
    """As many as are taken."""
    counter, toolchain = counter_of(platform), platform.toolchain
    if counter.tracer == "qemu":
        plugin = build_plugin(host, toolchain)
        while True:
            yield cleanup.enter_context(closing(QemuTracer(image, toolchain, plugin)))
    hooks = host.link("hooks.so", [C_SOURCES / "trace_hooks.c"], ["-O2", "-shared", "-fPIC"])
    while True:
        yield _HookedTracer(image, counter, ctypes.CDLL(str(hooks)))


def traced_findings(
    library: Library,
    backend: Backend,
    platform: Platform,
    compiler: Compiler,
    host: Compiler,
    calls: Sequence[Call],
) -> tuple[list[str | None], dict[str, str]]:
    """For the planted leak and then each call, where its traces first part. Also, by mnemonic,
    the first of each instruction in the library that is not constant time on this core."""
    counter, flags = counter_of(platform), library.flags(backend)
    main = write_program(compiler.work, library, backend, calls, "traces")
    started = compiler.start(library.sources, flags) | compiler.start([main], [*flags, "-O1"])
    started |= compiler.start([BOARDS / "memory.c"], ["-ffreestanding", "-O2"])
    started |= compiler.start([C_SOURCES / "arm_division.c"], ["-O0"])
    image = traced_image(compiler, platform, [future.result() for future in started.values()])
    try:
        with ExitStack() as cleanup:
            tracers = _tracers(image, platform, host, cleanup)
            first, *others = (_Recorder(next(tracers), j) for j in range(_VARIANTS))
            found = [_difference(image, first, others, choice) for choice in range(len(calls) + 1)]
    except CrashError as error:
        raise CheckError(f"a call {error}") from None
    return found, _variable_time(image, counter, platform.core)


def _variable_time(image: Image, counter: Counter, core: Core | None) -> dict[str, str]:
    """Equal traces take equal times only if each instruction does."""
    if core is None:
        return {}
    found: dict[str, str] = {}
    listing = Listing(image, counter)
    for function in image.functions:
        code = listing.read(function.address, function.size) if function.size else ()
        for mnemonic in (instruction.mnemonic for instruction in code):
            for name in filter(mnemonic.startswith, core.variable_time):
                cause = f"whose time on a {core.name} depends on data"
                found.setdefault(name, f"{function.name} has {mnemonic}, {cause}")
    return found


def _difference(
    image: Image, first: _Recorder, others: Sequence[_Recorder], choice: int
) -> str | None:
    expected = first.hashes(choice)
    for other in others:
        if (found := other.hashes(choice)) != expected:
            pairs = enumerate(zip(expected, found, strict=False))
            chunk = next((j for j, (a, b) in pairs if a != b), 0)
            events = zip(first.events(choice, chunk), other.events(choice, chunk), strict=False)
            for (block, a), (_, b) in events:
                if a != b:
                    where = image.function_at(block)
                    what = "An address" if a & b & 1 else "A branch"
                    return f"{what} depends on a secret in {where.name}+{block - where.address:#x}"
            return "Its trace depends on a secret"
    return None
