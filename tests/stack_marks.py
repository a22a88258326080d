"""Each public function's high-water mark, beside the bound that the header states."""

import re
from concurrent.futures import ThreadPoolExecutor

from bngen.harness import bochs, platforms
from bngen.harness.toolchain import Compiler
from every_function import FOLDER, calls_of, manifest_of, write_program
from support import ROOT, clang, run, sources, tool


def toolchain_of(core):
    """The M33's board runs the code of every older core."""
    is_older = core.startswith("cortex") and core != "cortex-m55"
    return platforms.named("cortex-m33" if is_older else core).toolchain


def stated(directory, *cc):
    """By each function's name, and "most"."""
    prefix = manifest_of(directory)["prefix"]
    names = [*(call.name for call in calls_of(directory)), "most"]
    rows = "".join(f'"{name}" {prefix.upper()}_STACK_{name.upper()}\n' for name in names)
    text = run(*cc, "-E", "-P", "-I", directory, "-xc", "-", input=f'#include "{prefix}.h"\n{rows}')
    return {name: int(size) for name, size in re.findall(r'^"(\w+)" (.*)', text.stdout, re.M)}


def compiler_for(name, core):
    """With no core, it builds for this machine. Another Linux gets gcc."""
    if not core:
        return [tool("gcc") if name == "gcc" else clang()]
    if not core.startswith("cortex"):
        gcc = toolchain_of(core).compilers[-1]
        return [tool(*gcc.programs), *gcc.flags, "-ffreestanding"]
    cc = [tool("arm-none-eabi-gcc")] if name == "gcc" else [clang(), "--target=arm-none-eabi"]
    return [*cc, f"-mcpu={core}", "-mthumb", "-mfloat-abi=soft", "-ffreestanding"]


def _program(directory, work, bounds, count):
    """Its sources, and their flags."""
    work.mkdir(exist_ok=True)
    main = write_program(directory, work / "main.c", count=count)
    macros = "-DCALL_THROUGH=stack_mark", f"-DPAINTED_BYTES={2 * bounds['most']}"
    return [main, ROOT / "tests/library/stack_marks.c"], ["-O1", f"-I{directory}", *macros]


def _beside(bounds, output):
    assert " passed\n" in output and "refused" not in output
    used = {name: int(size, 16) for name, size in re.findall(r"^=(\w+) (\w+)$", output, re.M)}
    assert used.keys() == bounds.keys() - {"most"}
    return {name: (used[name], bounds[name]) for name in used}


def marks(directory, work, name, level, core=None, flags=(), count=9):
    """The bytes used and the bytes stated, by function. `count` is the length of every array."""
    cc = [*compiler_for(name, core), *flags]
    bounds = stated(directory, *cc)
    own, own_flags = _program(directory, work, bounds, count)
    run(*cc, level, "-c", *sources(directory), cwd=work)
    board = platforms.board_sources(toolchain_of(core)) if core else []
    run(*cc, *own_flags, "-c", *own, *board, cwd=work)
    objects, program = sorted(work.glob("*.o")), work / "program"
    if core:
        toolchain = toolchain_of(core)
        linking = platforms.board_link_flags(toolchain)
        run(*compiler_for("gcc", core), *linking, *objects, "-lgcc", "-o", program)
        output = run(*platforms.emulator_command(toolchain), program, timeout=300).stdout
    else:
        # The dynamic linker would take its own stack at the first call of memcpy.
        run(*cc, *objects, FOLDER / "hosted.c", "-Wl,-z,now", "-o", program)
        output = run(program).stdout
    return _beside(bounds, output)


def marks_under_bochs(directory, work, name, level, flags=(), count=9):
    """The same, on an x86-64 processor that has AVX-512 and IFMA."""
    tool("bochs")
    cc = [*compiler_for(name, None), *flags]
    bounds = stated(directory, *cc)
    own, own_flags = _program(directory, work, bounds, count)
    with ThreadPoolExecutor(1) as pool:
        compiler = Compiler(cc, [level], work, pool)
        started = bochs.start_library(compiler, sources(directory), [f"-I{directory}"])
        started |= compiler.start(own, own_flags)
        program = bochs.link(compiler, "program", [x.result() for x in started.values()])
    replies = bochs.BochsHarness(program, timeout=600).run(b"")
    assert not replies.accident
    return _beside(bounds, replies.data.decode())
