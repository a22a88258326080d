"""The routines of both vector layouts, for one curve on one vector unit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

from bngen.curve import Curve, PrimeField
from bngen.formulas import vector_routines
from bngen.formulas.routines import Routine
from bngen.progress import Steps
from bngen.representation.plans import Plan, plan_of_calls
from bngen.representation.steps import DoesNotFit
from bngen.representation.vectors.batched import lower_batched
from bngen.representation.vectors.calls import Arranged, as_one_kernel, as_shared_kernels
from bngen.representation.vectors.limbs import Limbs, Unit
from bngen.representation.vectors.packed import lower_packed

Lowered = dict[str, Arranged]
Jobs = tuple[tuple[str, str], ...]
"""Layouts, each with a family of routines."""


class Chosen(NamedTuple):
    layout: str
    routine: Routine
    is_packed: bool  # changes of form treat all lanes alike, in either layout


@dataclass(frozen=True)
class Vectors:
    limbs: Limbs
    layouts: dict[str, Lowered]  # "packed" and "batched"
    powers: list[Plan]  # of calls in Fp12, for either layout


def limbs_for(modulus: int, unit: Unit) -> Limbs:
    return Limbs(modulus, unit.limb_count(modulus), unit)


def routines_for(curve: Curve, radix: int, word_radix: int, jobs: Jobs) -> Iterator[Chosen]:
    """`word_radix` is the R of the words that the vectors are loaded from."""
    for layout in dict.fromkeys(layout for layout, _ in jobs):
        conversions = vector_routines.conversions(curve.p, word_radix, radix)
        yield from (Chosen(layout, routine, False) for routine in conversions)
    for layout, job in jobs:
        if layout == "packed":
            yield from (Chosen(layout, x, True) for x in vector_routines.packed(curve, job))
        else:
            yield from (Chosen(layout, x, False) for x in vector_routines.batched(curve, job))


def rns_routines(curve: Curve, radix: int, word_radix: int) -> Iterator[Routine]:
    yield from vector_routines.conversions(curve.p, word_radix, radix)
    yield from vector_routines.rns(curve)


@cache
def plan_vectors(curve: Curve, word_radix: int, unit: Unit, jobs: Jobs) -> Vectors | None:
    """None if β and ξ make sums of products too large for these limbs."""
    fewest = limbs_for(curve.p, unit)
    powers = [plan_of_calls(x, curve) for x in vector_routines.powers(curve)]
    for limbs in (fewest, replace(fewest, count=fewest.count + 1)):
        chosen = routines_for(curve, limbs.radix, word_radix, jobs)
        with suppress(DoesNotFit):
            return Vectors(limbs, lowered(chosen, curve, limbs), powers)
    return None


def lowered(
    chosen: Iterable[Chosen], field: Curve | PrimeField, limbs: Limbs
) -> dict[str, Lowered]:
    """Hot routines get a kernel each, in their order, while the unit's allowance lasts."""
    layouts: dict[str, Lowered] = {}
    allowance = limbs.unit.inline_instructions
    for layout, routine, is_packed in Steps(list(chosen), share=0.25):
        if limbs.unit.is_bulky and not is_packed:
            routine = vector_routines.with_few_temporaries(routine)
        lower = partial(lower_batched, routine, field, limbs)
        if is_packed and isinstance(field, Curve):
            lower = partial(lower_packed, routine, field, limbs)
        alone = lower(shares=False) if routine.hot and allowance else None
        if alone and (size := alone.instructions) <= allowance:
            arranged, allowance = as_one_kernel(routine, alone), allowance - size
        else:
            arranged = as_shared_kernels(routine, lower(shares=True))
            allowance = 0 if alone else allowance
        layouts.setdefault(layout, {})[routine.name] = arranged
    return layouts
