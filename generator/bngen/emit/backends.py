"""Renders the files that belong to one target: its kernels, and the formulas over them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bngen.curve import Curve, PrimeField
from bngen.emit.assembly import print_assembly
from bngen.emit.contracts import KernelView
from bngen.emit.double_contracts import DoubleKernelView
from bngen.emit.doubles import DoublesPrinter
from bngen.emit.files import Files
from bngen.emit.hot import hot_functions
from bngen.emit.instructions import instruction_context, instruction_for
from bngen.emit.manifest import kernel_file
from bngen.emit.pool import Pool
from bngen.emit.portable import print_portable
from bngen.emit.routines import RoutinePrinter
from bngen.machine.description import Target
from bngen.representation import drivers
from bngen.representation.arithmetic import Arithmetic, Sizes, Storage, lower, storage_for
from bngen.representation.counts import pairing_kernel_calls
from bngen.representation.doubles.library import Doubles, basis_for


@dataclass(frozen=True)
class Backend:
    subject: Curve | PrimeField
    target: Target
    sizes: Sizes
    family: str  # targets with the same kernels and routines share headers of this name

    @property
    def constants(self) -> str:
        return f"constants{self.target.word_bits}{'_doubles' * bool(self.target.doubles)}"

    @property
    def elements(self) -> str:
        """How Fp is held, which names the header that compares and inverts it."""
        return "doubles" if self.target.doubles else self.scalars

    @property
    def scalars(self) -> str:
        return "residues" if self.target.has_coprocessor else "words"

    @property
    def storage(self) -> Storage:
        return storage_for(self.subject, self.target.machine, self.sizes)

    @property
    def arithmetic(self) -> Arithmetic:
        return lower(self.subject, self.target.machine, self.sizes)


@dataclass(frozen=True)
class Rendered:
    """Files, and by target what the verifier needs to know of the kernels in them."""

    texts: dict[str, str]
    kernels: dict[str, object] = field(default_factory=dict)
    doubles: dict[str, object] = field(default_factory=dict)


def backends_for(subject: Curve | PrimeField, targets: Sequence[Target]) -> list[Backend]:
    widest = max(target.word_bits for target in targets)
    sizes = Sizes(widest, widest)
    if any(target.doubles for target in targets) and not all(t.doubles for t in targets):
        sizes = Sizes(64 * basis_for(subject).stride, widest)
    families = {target.machine: target.identifier for target in targets}
    # A coprocessor's header has its own instructions in it.
    names = [x.identifier if x.has_coprocessor else families[x.machine] for x in targets]
    return [Backend(subject, x, sizes, name) for x, name in zip(targets, names, strict=True)]


def render_backends(backends: Sequence[Backend], context: Mapping[str, Any]) -> Rendered:
    files = Files(context)
    rendered = Rendered(files.texts)
    for backend in backends:
        rendered.kernels[backend.target.name] = _words(files, backend)
        if doubles := backend.arithmetic.doubles:
            rendered.doubles[backend.target.name] = _doubles(files, backend, doubles)
    return rendered


def _words(files: Files, backend: Backend) -> list[dict[str, object]]:
    target, stem = backend.target, f"{files.prefix}_{backend.target.identifier}"
    curve: Curve | None = files.context["curve"]
    kernels = [KernelView(k, f"{stem}_{k.name}") for k in backend.arithmetic.kernels]
    pool = Pool(target.word_bits)
    name, hot = kernel_file(files.prefix, target), set[str]()
    functions: Sequence[object]
    issued = {k.name: x for k in kernels if target.has_coprocessor and (x := instruction_for(k))}
    if target.language == "c":
        functions = print_portable([k for k in kernels if k.name not in issued], target, pool)
    else:
        functions = assembly = print_assembly(kernels, target, pool)
        if curve and target.tuning.hot_bytes:
            calls = pairing_kernel_calls(curve, backend.arithmetic)
            hot = hot_functions(assembly, calls, target.tuning.hot_bytes)
    context: dict[str, object] = {"backend": backend, "kernels": kernels, "issued": issued}
    context |= {"functions": functions, "tables": pool.tables(), "hot": hot}
    files.render(name, f"kernels{name[-2:]}.j2", **context)
    files.render(f"{stem}.c", "backend.c.j2", backend=backend)
    if backend.family == target.identifier:
        files.render(f"{stem}_kernels.h", "kernels.h.j2", **context)
        if issued:
            instructions = instruction_context(target, backend.arithmetic.layouts)
            files.render(f"{stem}_instructions.h", "instructions.h.j2", **instructions)
        if curve:
            _formulas(files, f"{stem}_formulas.h", backend, curve)
    return [kernel.record() for kernel in kernels]


def _doubles(files: Files, backend: Backend, doubles: Doubles) -> dict[str, object]:
    stem, basis = f"{files.prefix}_{backend.target.identifier}", doubles.basis
    catalogue, printer = doubles.catalogue, DoublesPrinter(basis, files.prefix)
    kernels = [DoubleKernelView(k, catalogue, stem) for k in catalogue.kernels.values()]
    bodies = [(kernel, printer.body(kernel)) for kernel in kernels]
    routine_printer = RoutinePrinter(files.context["curve"], basis, files.prefix)
    routines = map(routine_printer.routine, doubles.standard_plans)
    records = [kernel.record() for kernel in kernels]
    bounds = {name: most for most, name in catalogue.bound_names.items()}
    context = {"backend": backend, "stem": stem, "basis": basis, "kernels": kernels}
    helpers = printer.helpers.values()
    files.render(f"{stem}_doubles.c", "doubles.c.j2", **context, helpers=helpers, bodies=bodies)
    files.render(f"{stem}_doubles.h", "doubles.h.j2", **context, routines=routines)
    files.render(f"{stem}_bounds.h", "bounds.h.j2", bounds=bounds)
    return {"file": f"{stem}_doubles.c", "bounds": bounds, "kernels": records}


def _formulas(files: Files, name: str, backend: Backend, curve: Curve) -> None:
    printer = RoutinePrinter(curve, backend.storage.fp, files.prefix)
    files.render(
        name,
        "formulas.h.j2",
        backend=backend,
        routines=[printer.routine(plan) for plan in backend.arithmetic.plans],
        constants=printer.constants,
        kept_powers=drivers.kept_powers(curve),
        odd_term=drivers.odd_term(curve),
    )
