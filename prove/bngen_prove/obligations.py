"""Everything that there is to prove of one backend."""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from bngen.curve import Curve, PrimeField, load_field
from bngen.errors import InputError
from bngen.formulas import routines
from bngen.formulas.element import select
from bngen.formulas.routines import Routine, closed
from bngen.machine.description import Target
from bngen_prove.algebra.contracts import prove_contracts
from bngen_prove.failure import Refused, Unproved
from bngen_prove.lowered import double_obligations, vector_obligations
from bngen_prove.reading.assembly import AssemblyFile
from bngen_prove.reading.portable import PortableFile
from bngen_prove.routines.calls import Calls, Kernels
from bngen_prove.routines.in_doubles import DoubleKernels
from bngen_prove.routines.in_words import WordKernels
from bngen_prove.routines.powers import check_power
from bngen_prove.routines.residues import Residues, masks_of
from bngen_prove.routines.text import Headers
from bngen_prove.subject import Obligation, Subject
from bngen_prove.surroundings import is_compressed, require_frame, require_unedited
from bngen_prove.trace import Trace
from bngen_verify.library import Backend, Kernel, Manifest

_ROUTINES = "_formulas.h"


def prove_kernel(file: AssemblyFile | PortableFile, kernel: Kernel, manifest: Manifest) -> None:
    """Conventions that leave the same trace share its proof."""
    if kernel.symbol not in file.kernels:
        raise Refused("the file does not define it")
    proved: list[Trace] = []
    for trace in file.traces(kernel):
        if trace not in proved:
            prove_contracts(trace, kernel, manifest)
            proved.append(trace)


def obligations(subject: Subject, backend: Backend) -> Iterator[Obligation]:
    target, library = subject.target(backend.target), subject.library
    if target.word_bits != backend.word_bits:
        raise InputError(f"{subject.path}: {target.name} has words of {target.word_bits} bits")
    if target.has_coprocessor:
        # Its kernels are instructions. Their contracts are assumed, so their file must be bngen's.
        unread = partial(require_unedited, subject, _read_by_proofs(subject))
        yield Obligation("file", "the sources", backend.kernel_file, unread)
        yield from _routines(subject, backend, target)
        return
    reader = PortableFile if target.language == "c" else AssemblyFile
    file = cache(lambda: reader(subject.text(backend.kernel_file), target, subject.prefix))
    kernels = library.kernels[target.name]

    def check_file() -> None:
        require_unedited(subject, _read_by_proofs(subject))
        for symbol, line in file().kernels.items():
            if all(kernel.symbol != symbol for kernel in kernels):
                raise Unproved(line, f"{subject.prefix}_kernels.json states no contract for it")

    def check_kernel(kernel: Kernel) -> None:
        prove_kernel(file(), kernel, library.manifest)

    yield Obligation("file", "the sources", backend.kernel_file, check_file)
    for kernel in kernels:
        check = partial(check_kernel, kernel)
        yield Obligation("kernel", kernel.name, backend.kernel_file, check)
    if backend.basis:
        yield from double_obligations(subject, backend, target)
    yield from _routines(subject, backend, target)
    if target.vectors and isinstance(subject.field, Curve):
        yield from vector_obligations(subject, subject.field, target)


def _read_by_proofs(subject: Subject) -> list[str]:
    backends = subject.library.manifest.backends
    kernels = [x.kernel_file for x in backends if not x.coprocessor]
    return kernels + [y for x in backends for y in _headers(subject, x) if y.endswith(_ROUTINES)]


def _standard_routines(has_fp2: bool) -> Iterator[Routine]:
    """What the loop drivers expect of these names, whether they are kernels or routines."""
    for kind in ("fp", "fp2")[: 1 + has_fp2]:
        yield closed(kind, "add", "", "ab", lambda _, a, b: a + b, level=kind)
        yield closed(kind, "sub", "", "ab", lambda _, a, b: a - b, level=kind)
        yield closed(kind, "mul", "", "ab", lambda _, a, b: a * b, level=kind)
        yield closed(kind, "neg", "", "a", lambda _, a: -a, level=kind)
        yield closed(kind, "sqr", "", "a", lambda _, a: a * a, level=kind)
        inputs = {"a": kind, "b": kind, "mask": "mask"}
        yield Routine(
            f"{kind}_select", "", {"r": kind}, inputs, lambda _, a, b, c: select(c, a, b), kind
        )
    if has_fp2:
        yield routines.HALF_BY_PRODUCT
        yield closed("fp2", "conj", "", "a", lambda _, a: a.conj())
        inputs = {"a": "fp2", "b": "fp"}
        yield Routine("fp2_scale", "", {"r": "fp2"}, inputs, lambda _, a, b: a.scale(b))


def _headers(subject: Subject, backend: Backend) -> list[str]:
    """Those with routines or constants that the target's own file includes."""
    text = subject.text(f"{backend.kernel_file.rpartition('_kernels.')[0]}.c")
    return re.findall(rf'#include "(\w+(?:{_ROUTINES}|_doubles.h|_constants\d+.h))"', text)


def _check_calls(
    headers: Headers, kernels: Kernels[Any], routine: Routine, field: Curve | PrimeField
) -> None:
    for mask in masks_of(routine):
        Calls[Any](headers, kernels, routine, Residues(routine, field, kernels.radix, mask)).check()


def _routines(subject: Subject, backend: Backend, target: Target) -> Iterator[Obligation]:
    field, library, names = subject.field, subject.library, _headers(subject, backend)
    file = next((name for name in names if name.endswith(_ROUTINES)), backend.kernel_file)
    words = partial(WordKernels, library.kernels[target.name], library.manifest, target.word_bits)
    kernels: Kernels[Any] = words()
    if backend.basis:
        kernels = DoubleKernels(library.doubles[target.name], backend.basis, library.manifest)

    @cache
    def headers() -> Headers:
        read = Headers()
        for name in names:
            read.read(subject.text(name))
        return read

    def check(routine: Routine) -> None:
        if routine.level == "fp12" and isinstance(field, Curve):
            check_power(headers(), routine, field)
        else:
            _check_calls(headers(), kernels, routine, field)

    listed = list(_standard_routines(isinstance(field, Curve)))
    if isinstance(field, Curve):
        text, scalars = subject.text(file), load_field("fr", hex(field.r))
        yield Obligation(
            "file", "its loops", file, partial(require_frame, subject, field, target, text)
        )
        for routine in _standard_routines(has_fp2=False):
            in_fr = partial(_check_calls, Headers(), words("r"), routine, scalars)
            yield Obligation(
                "routine", routine.name.replace("fp", "fr"), backend.kernel_file, in_fr
            )
        listed += (routines.compact_routines if subject.compact else routines.common_routines)(
            field
        )
        listed += (
            routines.COMPRESSION_ROUTINES if is_compressed(text) else [routines.POW_U_BY_CHAIN]
        )
        listed += routines.EXPONENT_ROUTINES
    yield from (Obligation("routine", x.name, file, partial(check, x)) for x in listed)
