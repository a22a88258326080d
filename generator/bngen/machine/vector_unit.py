"""The format of a target's `[lanes]` table. docs/targets.md describes each key."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from bngen.machine.strings import Code, Condition, Identifier, Label, RegisterName
from bngen.representation.vectors.limbs import Unit
from bngen.tomltypes import ANY_CASE, WHOLE, Whole

WIDENING_LIMB_BITS = range(24, 30)

PackedJob = Annotated[Literal["pairings", "g1", "g2"], ANY_CASE]
BatchedJob = Annotated[Literal["pairings", "pairs", "g1", "g2"], ANY_CASE]
Fewest = dict[BatchedJob, Annotated[Whole, Field(ge=1)]]
"""For each job, the fewest items that are worth a vector."""


def _without_false(table: object) -> object:
    """`false` takes away a job that the file has inherited."""
    return {x: y for x, y in table.items() if y is not False} if isinstance(table, dict) else table


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class LaneInsn(_Table):
    op: Identifier
    asm: Code
    tied: Identifier | None = None  # the operand whose register the result takes
    memory: Identifier | None = None  # the operand that may be in memory


class LaneAbi(_Table):
    """Kernels change any register that is listed, here or in `registers`, and save none."""

    attribute: Identifier | None = None  # what asks a C compiler for this convention
    arguments: list[RegisterName] = Field(min_length=1)
    scratch: list[RegisterName] = Field(min_length=2)  # for the constants, and further arguments
    stack: RegisterName
    first_stack_argument: Whole = Field(ge=0)  # its offset
    locals: bool = False  # all are locals of a WebAssembly function, so no argument is on a stack


class LaneSyntax(_Table):
    register_: Code = Field(alias="register")
    pointer: Code
    immediate: Code
    memory: Code
    broadcast: Code | None = None  # of a memory operand; without it, constants fill their vectors
    load_pointer: Code
    table_address: Code
    macros: Code = ""
    enter: Code = ""
    leave: Code


class LaneCosts(_Table):
    """The model that orders a kernel's instructions."""

    width: Whole = Field(ge=1, le=16)  # instructions a cycle, loads and stores apart
    multipliers: Whole = Field(ge=1, le=16)
    multiply_latency: Whole = Field(ge=1, le=64)
    permute_latency: Whole = Field(default=1, ge=1, le=64)
    store_latency: Whole = Field(default=1, ge=1, le=64)  # until a load has what was stored
    window: Whole = Field(default=0, ge=0, le=1024)  # how far an instruction may move up
    # The busiest routines are one kernel each, up to about this many instructions in all.
    inline_instructions: Whole = Field(default=0, ge=0, le=1 << 18)


class LaneUse(_Table):
    """What runs on the vectors. The words do the rest."""

    packed: list[PackedJob] = []  # one operation, spread over the lanes
    batched: Annotated[Fewest, BeforeValidator(_without_false)] = {}
    msm: bool = False
    hashing: bool = False  # the square roots of the maps to the curves
    arrays: bool = False
    scalars: bool = False  # transforms, polynomials and held arrays
    rns: bool = False  # residues take over the packed pairings, for a prime that suits them
    beside_rns: dict[BatchedJob, Annotated[Whole, Field(ge=1)] | Literal[False]] = {}

    def left_by_rns(self) -> "LaneUse":
        """What the limbs still do. Batches have a quicker rival, so they may need more items."""
        counts = {job: self.beside_rns.get(job, fewest) for job, fewest in self.batched.items()}
        packed = [job for job in self.packed if job != "pairings"]
        return self.model_copy(update={"packed": packed, "batched": _without_false(counts)})

    @property
    def jobs(self) -> tuple[tuple[str, str], ...]:
        """Each layout, with each family of routines that it needs. Packed pairings come first."""
        batched: list[str] = ["pairings" if job == "pairs" else job for job in self.batched]
        batched += ["sums"] * self.msm + ["roots"] * self.hashing
        jobs = [("packed", job) for job in self.packed] + [("batched", job) for job in batched]
        return tuple(sorted(set(jobs), reverse=True))


class VectorUnit(_Table):
    count: Annotated[Literal[2, 4, 8], WHOLE]
    multiplier: Annotated[Literal["split", "widening"], ANY_CASE]
    limb_bits: Whole
    narrowest_limb_bits: Whole | None = Field(
        default=None, ge=WIDENING_LIMB_BITS[0], le=WIDENING_LIMB_BITS[-1]
    )
    registers: list[RegisterName] = Field(min_length=6, max_length=64)
    cpu_features: list[Identifier] = []  # those of the target that only the vectors need
    condition: Condition  # can this build use the vectors?
    shim: Identifier  # names the macro that puts portable C in their place
    abi: LaneAbi
    syntax: LaneSyntax
    costs: LaneCosts
    use: LaneUse
    insn: dict[Label, LaneInsn]

    @cached_property
    def by_operation(self) -> dict[str, LaneInsn]:
        """Without those of the other kind of multiplier, which a file may have inherited."""
        is_split = self.multiplier == "split"
        foreign = ("mul", "mul_add", "narrow") if is_split else ("mul_add_low", "mul_add_high")
        return {insn.op: insn for insn in self.insn.values() if insn.op not in foreign}

    @property
    def unit(self) -> Unit:
        splits, inline = self.multiplier == "split", self.costs.inline_instructions
        return Unit(self.count, self.limb_bits, splits, len(self.registers), inline)

    def for_modulus(self, modulus: int) -> "VectorUnit":
        """With the narrowest limbs that are as few as the widest, since they carry least often."""
        if self.narrowest_limb_bits is None or self.multiplier == "split":
            return self
        widths = *range(self.narrowest_limb_bits, self.limb_bits), self.limb_bits
        narrowest, *wider = (replace(self.unit, limb_bits=x) for x in widths)
        rivals = narrowest, *(x for x in wider if x.holds_products(modulus))
        best = min(rivals, key=lambda x: x.limb_count(modulus))
        return self.model_copy(update={"limb_bits": best.limb_bits})
