"""Builds a backend for its own machine, and costs each operation. It needs the `bench` extra."""

import shlex
from collections.abc import Sequence
from contextlib import ExitStack

import click
from capstone import CsError
from unicorn import UcError

from bngen.errors import InputError
from bngen.harness.fetches import FetchTracer
from bngen.harness.image import Image
from bngen.harness.library import Backend, Kernel, Library
from bngen.harness.platforms import BOARDS, Platform
from bngen.harness.toolchain import C_SOURCES, Compiler
from bngen.harness.tracers import counter_of, host_compiler, traced_image, tracer_for
from bngen.harness.tracing import CrashError, link_flags
from bngen.machine.memory import Memory
from bngen.machine.platform import SingleIssueCore
from bngen_bench import bench_program
from bngen_bench.bench_program import Operation
from bngen_bench.costs.accounting import Accountant
from bngen_bench.costs.cycles import unknown_mnemonics
from bngen_bench.costs.report import BackendCosts, Cost
from bngen_bench.costs.waits import FlashModel, hot_link_flags

_SECTIONS = ("-ffunction-sections", "-fdata-sections")


def _require_timed_memory(platform: Platform, has_hot_section: bool) -> None:
    assert platform.memory is not None
    if platform.core is None:
        raise InputError("its [memory] cannot be used without a [core]")
    if counter_of(platform).tracer != "unicorn":
        raise InputError("its [memory] cannot be used, since only unicorn gives the order of reads")
    if has_hot_section and platform.memory.code_ram is None:
        raise InputError("its [memory] has no RAM that code can run from; pass --no-hot-in-ram")


def _warn_of_size(name: str, cost: Cost, memory: Memory) -> None:
    largest = max((ram.bytes for ram in memory.ram.values()), default=None)
    needs = (
        ("flash", cost.flash, memory.flash.bytes),
        ("RAM", cost.ram + cost.stack, largest),
        ("RAM that runs code", cost.ram, memory.code_ram and memory.code_ram.bytes),
    )
    for kind, needed, room in needs:
        if room and needed > room:
            warning = f"{name} needs {needed:,} bytes of {kind}, and the chip has {room:,}"
            click.echo(f"bngen: warning: {warning}", err=True)


def measure(
    library: Library,
    backend: Backend,
    platform: Platform,
    compiler: Compiler,
    operations: Sequence[Operation],
    kernels: Sequence[Kernel],
    *,
    hot_in_ram: bool,
    profile: bool,
) -> BackendCosts | str:
    """Or what went wrong in the library's own code. Raises BuildError."""
    counter, core, memory = counter_of(platform), platform.core, platform.memory
    if core and counter.capstone[:2] != ["arm", "thumb"]:
        raise InputError("its [core] cannot be used, since cycles are modelled only for Thumb")
    if isinstance(core, SingleIssueCore) and counter.llvm_cpu:
        raise InputError("a [core] without `kinds` needs capstone's details, so no `llvm_cpu`")
    if core and (unknown := ", ".join(unknown_mnemonics(core))):
        click.echo(f"bngen: warning: the core lists {unknown}, which Thumb does not have", err=True)
    hot = [f"-D{library.prefix.upper()}_HOT_IN_RAM"] * (hot_in_ram and core is not None)
    flags = [*library.flags(backend), *hot, *_SECTIONS]
    main = compiler.work / "main.c"
    main.write_text(bench_program.counted_source(library, backend, operations, kernels))
    started = compiler.start(library.sources, flags)
    helpers = BOARDS / "memory.c", C_SOURCES / "arm_division.c"
    support = compiler.start(helpers, ["-ffreestanding", *_SECTIONS])
    driver = compiler.start([main], [*flags, "-O1"])[main.name]
    objects = [future.result() for future in (*started.values(), *support.values())]

    link = [*link_flags(platform), *hot_link_flags(memory)]
    image = traced_image(compiler, platform, [driver.result(), *objects], hot_link_flags(memory))
    costs = BackendCosts(backend.target, None, shlex.join([*compiler.command, *hot, *_SECTIONS]))
    costs.core = core.name if core else None
    costs.memory = memory.name if memory else None
    rows = [(costs.functions, o.name, f"{library.prefix}_{o.function}", o.name) for o in operations]
    rows += [(costs.kernels, k.name, k.symbol, k.symbol) for k in kernels]
    running = ExitStack()
    try:
        if memory:
            _require_timed_memory(platform, bool(image.hot))
            host = running.enter_context(host_compiler(compiler.work))
            ordered = FetchTracer(image, counter, host)
            flash = FlashModel(memory, image.hot, ordered.accesses, host)
        tracer = ordered if memory else running.enter_context(tracer_for(image, platform))
        accountant = Accountant(image, counter, core, flash if memory else None)
        tracer.prepare()
        for choice, (table, name, symbol, caller) in enumerate(rows):
            alone = compiler.link_image("alone", objects, [*link, f"-Wl,--gc-sections,-e,{symbol}"])
            callers = {f"time_{caller}", "bench_run", "bench_stop"}
            table[name], shares = accountant.cost(
                tracer.trace(choice, symbol), callers, Image(alone)
            )
            table[name].profile = shares if profile else None
            if memory:
                _warn_of_size(name, table[name], memory)
    except CrashError as error:
        return str(error)
    except (UcError, CsError) as error:
        raise InputError(f"toolchain.counter: {error}") from None
    finally:
        running.close()
    return costs
