"""Compiles the limb kernels of one target, each once, and names them."""

from bngen.emit.limb_kernels import LimbKernel, contract_of
from bngen.kernels.limbs.program import LimbProgram
from bngen.kernels.limbs.steps import expand, value_names
from bngen.machine.vector_allocation import allocate
from bngen.machine.vector_unit import VectorUnit
from bngen.representation.vectors.calls import Arranged, NumberKernel
from bngen.representation.vectors.limbs import Limbs
from bngen.representation.vectors.program import Products, Reduce, Shrink


class LimbCatalogue:
    def __init__(self, unit: VectorUnit, stem: str) -> None:
        self.unit, self.stem = unit, stem
        self.kernels: list[LimbKernel] = []
        self._known: dict[tuple[int, NumberKernel], LimbKernel] = {}

    def add(self, name: str, contract: str, program: LimbProgram, **role: object) -> LimbKernel:
        code = allocate(program, self.unit)
        self.kernels.append(LimbKernel(name, f"{self.stem}_{name}", contract, code, role))
        return self.kernels[-1]

    def add_frameless(self, name: str, contract: str, program: LimbProgram, **role: object) -> None:
        """For one that the loops call with no room to spill. It holds few values at a time."""
        code = allocate(program, self.unit, frameless=True)
        assert not code.spill_vectors, name
        self.kernels.append(LimbKernel(name, f"{self.stem}_{name}", contract, code, role))

    def of_routine(
        self, arranged: Arranged, limbs: Limbs, layout: str, field: str = "fp"
    ) -> dict[NumberKernel, LimbKernel]:
        """Those that it calls. If it is a single kernel, that has the routine's name.

        Others are named for their first use: fp12_mul_3_reduce is the third call in fp12_mul.
        """
        routine, kernels = arranged.routine.name.replace("fp_", f"{field}_"), {}
        for position, (kernel, *_) in enumerate(arranged.calls, 1):
            if kernel:
                name = f"{routine}_{position}_{_verb(kernel)}"
                name += f"_{layout}" * any(x.name == name for x in self.kernels)
                name = f"{routine}_{layout}" if arranged.is_one_kernel else name
                kernels[kernel] = self.of_block(kernel, limbs, name, field[1:])
        return kernels

    def of_block(
        self, kernel: NumberKernel, limbs: Limbs, name: str, symbol: str = "p"
    ) -> LimbKernel:
        """A kernel keeps the first name that it is given. `symbol` stands for the modulus."""
        if (key := (limbs.modulus, kernel)) not in self._known:
            program = expand(kernel, limbs, self.unit.by_operation)
            contract = contract_of(kernel, limbs, value_names(kernel), symbol)
            self._known[key] = self.add(name, contract, program)
        return self._known[key]


def _verb(kernel: NumberKernel) -> str:
    kinds = {type(step) for _, step in kernel.body}
    words = {Products: "multiply", Reduce: "reduce", Shrink: "shrink"}
    return "_".join(word for kind, word in words.items() if kind in kinds) or "combine"
