"""Expands a block of a vector program into a limb program."""

from collections.abc import Collection, Sequence

from bngen.kernels import limb_operations as ops
from bngen.kernels.limbs.arithmetic import LimbArithmetic, Number
from bngen.kernels.limbs.program import LimbProgram, LimbWriter, Node, Parameter
from bngen.representation.vectors.calls import NumberKernel
from bngen.representation.vectors.limbs import Limbs
from bngen.representation.vectors.multiples import Shift, by_common_factor, shifts_of
from bngen.representation.vectors.program import (
    Carry,
    Linear,
    Pick,
    Products,
    Reduce,
    Shrink,
    Step,
    Value,
)

_Signed = tuple[bool, Node]


def value_names(kernel: NumberKernel) -> dict[Value, str]:
    names = {value: f"k{j}" for j, (value, _) in enumerate(kernel.constants)}
    for name, _, numbers in (*kernel.operands, *kernel.results):
        for j, value in enumerate(numbers):
            names[value] = f"{name}[{j}]" if len(numbers) > 1 else name
    inner = (value for value, _ in kernel.body if value not in names)
    return names | {value: f"{'vw'[kernel.wide[value]]}{j}" for j, value in enumerate(inner)}


def expand(kernel: NumberKernel, limbs: Limbs, has: Collection[str]) -> LimbProgram:
    def size(numbers: Sequence[Value]) -> int:
        return limbs.size(kernel.wide[numbers[0]])

    arguments = [*kernel.results, *kernel.operands]
    parameters = [
        Parameter(name, kind, len(x) * size(x) * limbs.unit.lanes, j < len(kernel.results))
        for j, (name, kind, x) in enumerate(arguments)
    ]
    writer = LimbWriter(limbs.unit.lanes, parameters, has)
    expansion = _Expansion(LimbArithmetic(writer, limbs))
    homes = {
        value: (number, j * size(argument.numbers))
        for number, argument in enumerate(arguments)
        for j, value in enumerate(argument.numbers)
    }
    for value, (number, start) in homes.items():
        if number >= len(kernel.results):
            count = limbs.size(kernel.wide[value])
            expansion.numbers[value] = [writer.load(number, start + j) for j in range(count)]
    for value, stored in kernel.constants:
        lanes = zip(*map(limbs.split, stored), strict=True)
        expansion.numbers[value] = [writer.constant(*limb) for limb in lanes]

    due: list[tuple[int, Value]] = []

    def place_due() -> None:
        """Limb by limb, since such values often share their operands."""
        for j, value in sorted(due):
            writer.place(limb := expansion.numbers[value][j])
            if value in homes:
                writer.store(homes[value][0], homes[value][1] + j, limb)
        due.clear()

    names = value_names(kernel)
    reduced = {step.operand for _, step in kernel.body if isinstance(step, Reduce)}
    for value, step in kernel.body:
        if isinstance(step, Products | Reduce):
            place_due()
        writer.note = names[value]
        expansion.numbers[value] = expansion.of(step)
        # A wide sum takes fewer registers than its terms, unless a reduction takes it at once.
        if value in homes or (kernel.wide[value] and value not in reduced):
            due += [(j, value) for j in range(len(expansion.numbers[value]))]
    place_due()
    return writer.finish()


class _Expansion:
    def __init__(self, arithmetic: LimbArithmetic) -> None:
        self.arithmetic, self.writer = arithmetic, arithmetic.writer
        self.numbers: dict[Value, Number] = {}

    def of(self, step: Step) -> Number:
        arithmetic, numbers = self.arithmetic, self.numbers
        match step:
            case Linear():
                return self._linear(step)
            case Products(pairs, addend):
                zeros = [self.writer.zero] * arithmetic.limbs.size(wide=True)
                columns = zeros if addend is None else list(numbers[addend])
                for a, b in pairs:
                    arithmetic.add_product(columns, self._picked(a), self._picked(b))
                return columns
            case Shrink(operand, first_limb):
                return arithmetic.shrunk(numbers[operand], first_limb)
            case Carry(operand):
                return arithmetic.carried(numbers[operand])
        assert isinstance(step, Reduce)
        return arithmetic.reduced(numbers[step.operand], arithmetic.limbs.quick_rows)

    def _picked(self, pick: Pick) -> Number:
        pairs = zip(self.numbers[pick.first], self.numbers[pick.second], strict=True)
        return [self.writer.picked(a, b, pick.lanes) for a, b in pairs]

    def _linear(self, step: Linear) -> Number:
        """The oldest terms come first, so that they can be added while the others are made."""
        ages = list(self.numbers)
        by_age = sorted(step.terms, key=lambda x: max(map(ages.index, x.source[:2])))
        groups = [
            (shifts_of((common,)), [(shifts_of(k), self._picked(source)) for k, source in terms])
            for common, terms in by_common_factor(by_age).items()
        ]

        def limb(j: int) -> Node:
            parts: list[_Signed] = []
            for outer, terms in groups:
                inner = [self._shifted(shift, x[j]) for shifts, x in terms for shift in shifts]
                if len(outer) == 1:
                    parts += inner
                    continue
                flips, total = self._total(inner)
                multiples = (self._shifted(shift, total) for shift in outer)
                parts += [(sign != flips, x) for sign, x in multiples]
            parts += [(False, self.writer.constant(k)) for k in step.offset[j : j + 1]]
            is_negative, total = self._total(parts)
            return self.writer.sub(self.writer.zero, total) if is_negative else total

        return [limb(j) for j in range(len(self.numbers[step.operands[0]]))]

    def _shifted(self, shift: Shift, x: Node) -> _Signed:
        w = self.writer
        if len(shift.counts) == 1:
            return shift.is_negative, w.shifted(x, shift.counts[0])
        return shift.is_negative, w.apply(ops.SHIFT_LEFT_EACH, x, w.constant(*shift.counts))

    def _total(self, parts: Sequence[_Signed]) -> _Signed:
        """It is negated only if every part is."""
        w, (is_negative, total) = self.writer, parts[0]
        for sign, x in parts[1:]:
            if sign == is_negative:
                total = w.add(total, x)
            else:
                is_negative, total = False, w.sub(total, x) if sign else w.sub(x, total)
        return is_negative, total
