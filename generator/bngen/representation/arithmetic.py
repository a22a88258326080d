"""All the kernels and routines that one target needs, in whichever representation it has."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from bngen.curve import Curve, PrimeField
from bngen.representation.coordinates import AffinePairs
from bngen.representation.doubles.basis import Basis
from bngen.representation.doubles.library import Doubles, basis_for
from bngen.representation.montgomery.catalogue import Catalogue, Kernel
from bngen.representation.montgomery.layout import Costs, Layout
from bngen.representation.montgomery.library import plan_curve
from bngen.representation.plans import Book, Plan
from bngen.representation.residues import Residues, residue_kernels


class Sizes(NamedTuple):
    """Elements are a multiple of these many bits, so that a library's targets agree on them."""

    fp: int
    fr: int


class Machine(NamedTuple):
    """What the choice of kernels depends on."""

    word_bits: int
    costs: Costs
    lanes: int = 0  # if Fp is held in doubles: how many of them one instruction works on
    residues: bool = False  # whole field operations are instructions


class Storage(NamedTuple):
    """How elements are held, which is known before any kernel is planned."""

    layouts: list[Layout]  # Fp, then Fr for a curve. With doubles, Fp's is for its encoding.
    fp: Layout | Basis


def storage_for(subject: Curve | PrimeField, machine: Machine, sizes: Sizes) -> Storage:
    layouts = [Layout("fp", subject.p, machine.word_bits, sizes.fp)]
    if isinstance(subject, Curve):
        layouts.append(Layout("fr", subject.r, machine.word_bits, sizes.fr))
    return Storage(layouts, basis_for(subject) if machine.lanes else layouts[0])


@dataclass(frozen=True)
class Arithmetic:
    layouts: list[Layout]  # those of `Storage`, with the room that wide values turned out to need
    kernels: list[Kernel]  # on words
    plans: list[Plan] = field(default_factory=list)
    compressed_pow_u: bool = False
    doubles: Doubles | None = None
    affine_pairs: AffinePairs = field(default_factory=AffinePairs)


@cache
def lower(subject: Curve | PrimeField, machine: Machine, sizes: Sizes | None = None) -> Arithmetic:
    word_bits, costs, lanes, residues = machine
    sizes = sizes or Sizes(word_bits, word_bits)
    layout, *others = storage_for(subject, machine, sizes).layouts
    doubles = Doubles(subject, lanes) if lanes else None
    standard_kernels = residue_kernels if residues else _standard_kernels
    if not isinstance(subject, Curve):
        kernels = [] if doubles else standard_kernels(layout, costs)
        return Arithmetic([layout], kernels, doubles=doubles)
    if doubles:
        kernels, book = [], Book(subject, doubles, word_bits, costs)
    elif residues:
        kernels = residue_kernels(layout, costs)
        book = Book(subject, Residues(subject, layout, costs), word_bits, costs)
    else:
        catalogue, book = plan_curve(subject, word_bits, sizes.fp, costs)
        kernels, layout = _kernels(catalogue), catalogue.layout
    return Arithmetic(
        [layout, *others],
        kernels + standard_kernels(others[0], costs),
        book.plans,
        book.compressed_pow_u,
        doubles,
        book.affine_pairs,
    )


def _standard_kernels(layout: Layout, costs: Costs) -> list[Kernel]:
    return _kernels(Catalogue(layout, costs))


def _kernels(catalogue: Catalogue) -> list[Kernel]:
    return sorted(catalogue.kernels.values(), key=lambda kernel: kernel.program.result.kind)
