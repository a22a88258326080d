"""Plans and compiles the kernels of a residue number system."""

from __future__ import annotations

from dataclasses import dataclass

from bngen.curve import Curve
from bngen.driver.limb_catalogue import LimbCatalogue
from bngen.emit.rns_routines import rns_contract, rns_routine
from bngen.emit.routines import CRoutine
from bngen.formulas.routines import Routine
from bngen.kernels.limbs.program import LimbProgram
from bngen.kernels.limbs.rns import number_names, quickest
from bngen.kernels.limbs.rns_roles import COLUMN_BITS, RnsRoles
from bngen.machine.vector_unit import VectorUnit
from bngen.representation.steps import DoesNotFit
from bngen.representation.vectors.library import limbs_for, rns_routines
from bngen.representation.vectors.rns.lowering import lower_rns
from bngen.representation.vectors.rns.program import RnsProgram
from bngen.representation.vectors.rns.system import REACH, System, system_for


def plan_rns(curve: Curve, word_radix: int, unit: VectorUnit) -> Rns | None:
    """None unless p suits it. It takes as long for any p, so it loses to fewer limbs than lanes."""
    if not unit.unit.splits or limbs_for(curve.p, unit.unit).count != unit.count:
        return None
    system = system_for(curve.p, unit.unit)
    if system.limit > system.most_reduced:
        return None
    try:
        routines = [
            (x, *quickest(x, lower_rns(x, curve, system), system, unit.by_operation))
            for x in rns_routines(curve, system.radix, word_radix)
        ]
    except DoesNotFit:
        return None
    return Rns(system, routines)


@dataclass(frozen=True)
class Rns:
    system: System
    routines: list[tuple[Routine, RnsProgram, LimbProgram]]

    @property
    def instructions(self) -> int:
        """Without loads and spills."""
        return sum(len(expanded.order) for _, _, expanded in self.routines)

    def record(self) -> dict[str, object]:
        """What a number's lanes mean, and their bounds between routines."""
        bases = [
            {"moduli": x.moduli, "scales": x.scales, "most": x.most} for x in self.system.bases
        ]
        return {"bases": bases, "reach": REACH, "column_bits": COLUMN_BITS}

    def add_routines(self, catalogue: LimbCatalogue) -> list[CRoutine]:
        printed = []
        for routine, program, expanded in self.routines:
            contract = rns_contract(program, number_names(program), self.system.modulus)
            kernel = catalogue.add(f"{routine.name}_rns", contract, expanded)
            printed.append(rns_routine(routine, kernel))
        return printed

    def add_conversions(self, catalogue: LimbCatalogue, words: int) -> int:
        """Returns the vectors that rns_to_columns spills."""
        unit = catalogue.unit
        limbs = limbs_for(self.system.modulus, unit.unit)
        roles = RnsRoles(self.system, limbs, unit.by_operation)
        name, contract = "rns_from_words", "r = a, from the words of one integer."
        catalogue.add_frameless(name, contract, roles.from_words(words), role=name)
        name = "columns_to_words"
        contract = "r = a mod p, a vector for each word, for limbs that rns_to_columns has made."
        catalogue.add_frameless(name, contract, roles.columns_to_words(words), role=name)
        name = "rns_to_columns"
        contract = (
            f"r = a + {REACH + 1} p, with limb j in lane j. The limbs are not carried, and are "
            f"below 2^{COLUMN_BITS}."
        )
        return catalogue.add(name, contract, roles.to_columns(), role=name).code.spill_vectors
