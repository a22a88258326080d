"""The batched layout: each lane runs the whole formula, on elements of its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from bngen.curve import Curve, Pair, PrimeField, least_absolute
from bngen.formulas.element import Element, Op, Parameter
from bngen.formulas.program import DEGREE, Path, assemble, leaves
from bngen.formulas.routines import Routine
from bngen.formulas.tower import Fp2, Tower, shared_product
from bngen.representation.steps import LINEAR, ONE, SMALL, Fusion, Ref, Step, group
from bngen.representation.vectors.builder import VectorBuilder
from bngen.representation.vectors.limbs import Limbs
from bngen.representation.vectors.program import Pick, Value, VectorProgram, term

_ROOM = 4
"""A result with several uses is shrunk unless this many times its size is below R."""

_FUSION = Fusion(terms=4, lazy=True, reductions=False)


class _Number(Element):
    """A linear combination of values, on which the formulas of Fp2 run."""

    def __init__(self, lowering: _Lowering, terms: Mapping[Value, int]) -> None:
        self.lowering = lowering
        self.terms = {x: k for x, k in terms.items() if k}

    def apply(self, op: Op, others: tuple[Element, ...] = (), value: Parameter = None) -> Element:
        lowering, builder = self.lowering, self.lowering.builder
        other = others[0] if others and isinstance(others[0], _Number) else self
        match op, value:
            case Op.ADD | Op.SUB, _:
                terms, sign = dict(self.terms), 1 if op is Op.ADD else -1
                for x, k in other.terms.items():
                    terms[x] = terms.get(x, 0) + sign * k
                return _Number(lowering, terms)
            case Op.TIMES, (factor, 0):
                factor = least_absolute(factor, builder.limbs.modulus)
                if abs(factor) > SMALL:
                    return self * lowering.number(builder.constant([factor]))
                return _Number(lowering, {x: factor * k for x, k in self.terms.items()})
            case Op.INV, _:
                return lowering.number(lowering.inverse(self.value(wide=False)))
        assert op in (Op.MUL, Op.SQR, Op.SCALE)
        if product := lowering.product_of_sums(self.terms, other.terms):
            return product
        return lowering.number(lowering.product(self.value(False), other.value(False)))

    def value(self, wide: bool) -> Value:
        """It is reduced unless it may be `wide`."""
        return self.lowering.value(tuple(self.terms.items()), wide)


def lower_batched(
    routine: Routine, field: Curve | PrimeField, limbs: Limbs, shares: bool
) -> VectorProgram:
    """Each operation in Fp2 is a group of steps, so the kernels come out as they do on words."""
    return _Lowering(field, VectorBuilder(limbs, 1, shares)).run(routine)


class _Lowering:
    def __init__(self, field: Curve | PrimeField, builder: VectorBuilder) -> None:
        self.field, self.builder = field, builder
        self.tower = Tower(field) if isinstance(field, Curve) else None
        self.beta = field.beta if isinstance(field, Curve) else 0
        self._products: dict[tuple[Value, Value], Value] = {}
        self._values: dict[tuple[tuple[tuple[Value, int], ...], bool], Value] = {}

    def run(self, routine: Routine) -> VectorProgram:
        builder, program = self.builder, routine.trace(self.field)
        elements: dict[Ref, Any] = {}
        for node, path in program.inputs.items():
            kind = program.nodes[node].kind
            elements[Ref(node)] = assemble(self.tower, path, kind, "fp", self._input)
        steps = group(program, routine.level, self.beta, replace(_FUSION, lazy=routine.lazy))
        uses = Counter(x for step in steps for x in step.operands)
        addends = set() if builder.shares_kernels else _addends(steps, uses)
        for step in steps:
            if step.operation.op is Op.INPUT:
                continue
            builder.group += 1
            # A sum that two operations have in common is cheaper to make again than to keep.
            self._values.clear()
            node, kind = step.result.node, step.operation.kind
            result = self._result(step, [elements[x] for x in step.operands])
            if step.result in addends:
                elements[step.result] = result
                continue
            values = [x.value(wide=True) for x in _numbers((), kind, result).values()]
            if not step.result.wide and any(builder.program.wide[x] for x in values):
                builder.group += 1
                values = [self.value(((x, 1),), wide=False) for x in values]
            if name := program.names.get(node):
                builder.program.names.setdefault(values[0], name)
            is_large = max(builder.facts[x].hi for x in values) * _ROOM >= builder.limbs.radix
            is_output = node in program.outputs.values()
            if not step.result.wide and (is_output or (is_large and uses[step.result] > 1)):
                values = [builder.standard(x) for x in values]
            elements[step.result] = self._element(values)
        outputs = {
            path: number.value(wide=False)
            for to, node in program.outputs.items()
            for path, number in _numbers(to, program.nodes[node].kind, elements[Ref(node)]).items()
        }
        return builder.finish(outputs)

    def number(self, value: Value) -> _Number:
        return _Number(self, {value: 1})

    def product(self, a: Value, b: Value) -> Value:
        if (a, b) not in self._products:
            self._products[a, b] = self.builder.products([(Pick.whole(a), Pick.whole(b))])
        return self._products[a, b]

    def product_of_sums(self, x: Mapping[Value, int], y: Mapping[Value, int]) -> _Number | None:
        """(a + c)(b + d) as a·b, c·d and the cross terms, if the first two are made already."""
        if not self.builder.shares_kernels or [*x.values(), *y.values()] != [1] * 4 or len(x) != 2:
            return None
        low, high = (self._products.get(pair) for pair in zip(x, y, strict=True))
        if low is None or high is None or (cross := self.builder.cross_terms(low, high)) is None:
            return None
        return _Number(self, {low: 1, high: 1, cross: 1})

    def inverse(self, x: Value) -> Value:
        """It is a call of its own, so it ends the group."""
        x = self.builder.standard(x)
        self.builder.group += 1
        inverse = self.builder.invert(x)
        self.builder.group += 1
        return inverse

    def value(self, terms: tuple[tuple[Value, int], ...], wide: bool) -> Value:
        wides = tuple(it for it in terms if self.builder.program.wide[it[0]])
        if 0 < len(wides) < len(terms):
            # A multiple that is not small has become a product.
            terms = (self.value(wides, wide=False), 1), *(it for it in terms if it not in wides)
        if (terms, wide) not in self._values:
            x = self.builder.linear(term(k, x) for x, k in terms)
            is_too_wide = self.builder.program.wide[x] and not wide
            self._values[terms, wide] = self.builder.reduce(x) if is_too_wide else x
        return self._values[terms, wide]

    def _input(self, path: Path, _: str) -> Element:
        return self.number(self.builder.input(path))

    def _element(self, values: list[Value]) -> Element:
        numbers = [self.number(x) for x in values]
        return numbers[0] if len(numbers) == 1 else self._in_fp2(numbers)

    def _in_fp2(self, halves: Sequence[Element]) -> Element:
        assert self.tower is not None
        return Fp2(self.tower, halves)

    def _result(self, step: Step, operands: list[Element]) -> Element:
        operation = step.operation
        if operation.op is Op.CONSTANT and isinstance(operation.value, tuple):
            halves = operation.value[: DEGREE[operation.kind]]
            return self._element([self.builder.constant([x]) for x in halves])
        is_product = operation.op in (Op.MUL, Op.SQR) and operation.kind == "fp2"
        if is_product and self.builder.shares_kernels:
            # With room for Karatsuba's sums, which then need no correction of their own.
            halves_of = (_numbers((), "fp2", x).values() for x in operands)
            fitted = ([self.builder.factor(x.value(False), 2) for x in it] for it in halves_of)
            operands = [*map(self._element, fitted)]
        elif is_product and operation.op is Op.MUL and self.builder.limbs.unit.splits:
            return self._by_shared_product(*operands)
        return operands[0].inv() if operation.op is Op.INV else operation.formula(*operands)

    def _by_shared_product(self, a: Element, b: Element) -> Element:
        """It needs no sum of wide values. b, which is the more often reused, gives more factors."""

        def factors(x: Element, multiples: Sequence[Pair]) -> Iterator[Element]:
            x0, x1 = _numbers((), "fp2", x).values()
            return (k0 * x0 + k1 * x1 for k0, k1 in multiples)

        sides = map(factors, (b, a), shared_product(self.beta))
        shared, *own = (x * y for x, y in zip(*sides, strict=True))
        return self._in_fp2([shared + x for x in own])


def _addends(steps: Sequence[Step], uses: Counter[Ref]) -> set[Ref]:
    """For each sum, the last product that only it adds. Its columns can start from the rest."""
    products = {x.result for x in steps if x.operation.op is Op.MUL and x.result.wide}
    sums = (step.terms for step in steps if step.operation.op is LINEAR)
    own = ([x for k, x in terms if k == ONE and x in products and uses[x] == 1] for terms in sums)
    return {max(each) for each in own if each}


def _numbers(path: Path, kind: str, element: Element) -> dict[Path, _Number]:
    return {at: x for at, x in leaves(path, kind, element) if isinstance(x, _Number)}
