"""A kernel's identities, which are found once, and its ranges, which each call works out afresh."""

from collections.abc import Sequence
from typing import NamedTuple

from bngen.kernels.limb_operations import LANE_BITS
from bngen_prove.algebra.polynomials import Range
from bngen_prove.failure import Refused, Unproved
from bngen_prove.lanes.bounds import Bound, Unknowns, sum_range
from bngen_prove.lanes.cancellation import Factors, cancelling_sums
from bngen_prove.lanes.carries import Estimate, Fact, Passes, Remainder, Top
from bngen_prove.lanes.graph import (
    ADD,
    CHOICE,
    HIGH,
    INPUT,
    LOW,
    PRODUCT,
    SUB,
    TIMES,
    Form,
    Graph,
    Node,
)
from bngen_prove.lanes.montgomery import Rounds
from bngen_prove.lanes.numbers import Number, Numbers, Product, Sum
from bngen_prove.routines.residues import Residue, Residues

_CANCELLING = -1
_Step = tuple[Node, int, int, int]
_Limbs = Sequence[Node]


class Value(NamedTuple):
    """A number in one lane."""

    residue: Residue | None  # None where it is of no use
    bound: Bound
    limbs: Sequence[Range]


def carried(residue: Residue | None, bound: Bound, bits: int, count: int) -> Value:
    lower, shift = [(0, (1 << bits) - 1)] * (count - 1), bits * (count - 1)
    return Value(residue, bound, [*lower, (bound.lo >> shift, bound.hi >> shift)])


def require_carried(value: Value, bits: int, limit: int, what: str) -> None:
    if any(lo < 0 or hi >> bits for lo, hi in value.limbs[:-1]):
        raise Refused(f"{what} may not be carried")
    if value.bound.lo < 0 or value.bound.hi >= limit:
        raise Refused(f"{what} may be out of range")


class Summary:
    """`operands` has the limbs of every INPUT that `results` depend on."""

    def __init__(
        self,
        graph: Graph,
        operands: Sequence[_Limbs],
        results: Sequence[_Limbs],
        modulus: int,
        bits: int,
    ) -> None:
        self.graph, self.modulus = graph, modulus
        roots = [limb for limbs in results for limb in limbs]
        live = graph.live(roots)
        longest = max(map(len, (*operands, *results)), default=1)
        self.numbers = Numbers(graph, Rounds(graph, live, modulus, bits), modulus, bits, longest)
        self.operands = [(self.numbers.given(limbs), limbs) for limbs in operands]
        self._ordered = {limb for limbs in operands for limb in limbs} | graph.constants.keys()
        self._whole = graph.read_whole(live, roots)
        passes = Passes(self.numbers, live, is_one_limb=modulus >> bits == 0)
        passes.truncate_factors()
        facts = list(passes.facts())
        self.results = [(self.numbers.number(self.numbers.weighted(x)), x) for x in results]
        kept = self.numbers.rounds.owners.keys() | {fact.node for fact in facts}
        self.cancelling = cancelling_sums(graph, live, kept)
        self.stages = [(self._steps(_needs(fact)), fact) for fact in facts]
        self.last_steps = self._steps(roots)
        self.lows = [graph.constants.get(node, 0) for node in range(len(graph.nodes))]
        self.highs = [
            (1 << b) - 1 if kind == LOW else low
            for low, (kind, _, b) in zip(self.lows, graph.nodes, strict=True)
        ]

    def may_wrap(self, shift: Node) -> bool:
        """Whether a right shift's operand may lie outside its lane. A split product never is in
        one, and else the quotient is still right in the bits that are not shifted in."""
        _, operand, count = self.graph.nodes[shift]
        is_factor = shift not in self._whole and LANE_BITS - count >= self.graph.factor_bits
        return is_factor or self.graph.nodes[operand][0] == PRODUCT

    def _steps(self, roots: list[Node]) -> list[_Step]:
        """The nodes that these need and that have no place yet."""
        graph, ordered, steps, stack = self.graph, self._ordered, list[_Step](), list(roots)
        nodes, halves = graph.nodes, []
        while stack:
            if (node := stack.pop()) in ordered:
                continue
            ordered.add(node)
            kind, a, b = nodes[node]
            if kind == INPUT:
                raise Unproved(graph.line_of(node), "it reads what is part of no number")
            if kind == LOW and nodes[a][0] == PRODUCT and b <= graph.factor_bits:
                # The low bits of a product are right whatever else its factors hold.
                stack += nodes[a][1:]
                halves.append((node, kind, a, b))
            elif kind == LOW:
                stack.append(a)
            elif node not in graph.constants:
                stack += graph.operands(node)
                steps.append((node, _CANCELLING if node in self.cancelling else kind, a, b))
        return sorted(steps + [x for x in halves if x[2] in ordered])


def _needs(fact: Fact) -> list[Node]:
    if isinstance(fact, Remainder):
        return [fact.node, fact.quotient, *(fact.difference or ())]
    return [fact.node, *(fact.gap if isinstance(fact, Estimate) else ())]


class Call:
    def __init__(
        self, summary: Summary, operands: Sequence[Value], ring: Residues, unknowns: Unknowns
    ) -> None:
        self.summary, self.ring, self.unknowns = summary, ring, unknowns
        self.lows, self.highs = list(summary.lows), list(summary.highs)
        self.values: dict[Number, tuple[Residue | None, Bound]] = {}
        for (number, limbs), value in zip(summary.operands, operands, strict=True):
            self.values[number] = value.residue, value.bound
            for limb, ends in zip(limbs, value.limbs, strict=True):
                self.lows[limb], self.highs[limb] = ends

    def results(self) -> list[Value]:
        for steps, fact in self.summary.stages:
            self._follow(steps)
            self._learn(fact)
        self._follow(self.summary.last_steps)
        return [
            Value(*self._value(number), [self._range(limb) for limb in limbs])
            for number, limbs in self.summary.results
        ]

    def _follow(self, steps: list[_Step]) -> None:
        graph, lo, hi = self.summary.graph, self.lows, self.highs
        factor_limit = 1 << graph.factor_bits
        for node, kind, a, b in steps:
            if kind == ADD:
                lo[node], hi[node] = lo[a] + lo[b], hi[a] + hi[b]
            elif kind == PRODUCT:
                if lo[a] < 0 or lo[b] < 0 or hi[a] >= factor_limit or hi[b] >= factor_limit:
                    raise Unproved(graph.line_of(node), "a factor may be negative, or too long")
                lo[node], hi[node] = lo[a] * lo[b], hi[a] * hi[b]
            elif kind == HIGH:
                if (lo[a] < 0 or hi[a] >> LANE_BITS) and not self.summary.may_wrap(node):
                    raise Unproved(graph.line_of(node), "what it shifts may have wrapped")
                lo[node], hi[node] = lo[a] >> b, hi[a] >> b
            elif kind == LOW:
                hi[node] = min(hi[node], hi[a])
            elif kind == SUB:
                lo[node], hi[node] = lo[a] - hi[b], hi[a] - lo[b]
            elif kind == TIMES:
                lo[node], hi[node] = lo[a] << b, hi[a] << b
            elif kind == _CANCELLING:
                terms = self.summary.cancelling[node].items()
                lo[node], hi[node] = sum_range((k, self._term(x)) for x, k in terms)
            elif kind == CHOICE and lo[a] >= 0 and hi[a] <= 1:
                lo[node], hi[node] = min(0, lo[b]), max(0, hi[b])
            else:
                raise Unproved(graph.line_of(node), "its mask may be neither 0 nor all ones")

    def _learn(self, fact: Fact) -> None:
        if isinstance(fact, Remainder):
            lo, hi = self._difference(fact)
            if lo < 0 or hi >> fact.bits:
                line = self.summary.graph.line_of(fact.node)
                raise Unproved(line, "what it drops may be more or less than the quotient")
            self.values[fact.number] = self._value(fact.dividend)[0], self.unknowns.within(lo, hi)
            return
        _, lo, hi = self._value(fact.number)[1]
        if isinstance(fact, Estimate):
            least, most = self._of_form(fact.gap)
            lo, hi = lo - most + (1 << fact.shift) - 1, hi - least
        self.lows[fact.node] = max(self.lows[fact.node], lo >> fact.shift)
        self.highs[fact.node] = min(self.highs[fact.node], hi >> fact.shift)

    def _difference(self, fact: Remainder) -> Range:
        if fact.comparison is None:
            return self._of_form(fact.difference or {})
        top, apart = fact.comparison
        least, most = self._value(apart)[1][1:]
        lows, highs = zip(*self._cases(top), strict=True)
        return min(lows) + least, max(highs) + most

    def _cases(self, top: Top) -> list[Range]:
        """The number less quotient·m, for a quotient of 0 and of 1."""
        _, lo, hi = self._value(top.number)[1]
        if lo < 0 or hi >> top.shift > 1:
            raise Unproved(self.summary.graph.line_of(top.node), "it may be neither 0 nor 1")
        m, size = self.summary.modulus, 1 << top.shift
        return [
            (max(lo, q * size) - q * m, min(hi, (q + 1) * size - 1) - q * m)
            for q in range(lo >> top.shift, (hi >> top.shift) + 1)
        ]

    def _range(self, node: Node) -> Range:
        return self.lows[node], self.highs[node]

    def _term(self, term: Node | Factors) -> Range:
        if isinstance(term, int):
            return self._range(term)
        corners = [x * y for x in self._range(term[0]) for y in self._range(term[1])]
        return min(corners), max(corners)

    def _of_form(self, scaled: Form) -> Range:
        """Of an integer."""
        lo, hi = sum_range((k, self._range(node)) for node, k in scaled.items())
        return -(-lo >> self.summary.numbers.scale), hi >> self.summary.numbers.scale

    def _value(self, number: Number) -> tuple[Residue | None, Bound]:
        if number not in self.values:
            definition = self.summary.numbers.definitions[number]
            if isinstance(definition, Sum):
                self.values[number] = self._sum(definition)
            elif isinstance(definition, Product):
                self.values[number] = self._product(definition)
            else:
                raise Refused("it uses a remainder before that is whole")
        return self.values[number]

    def _product(self, product: Product) -> tuple[Residue | None, Bound]:
        (x, a), (y, b) = map(self._value, product)
        if x is None or y is None:
            is_zero = any(each is not None and each.is_zero() for each in (x, y))
            return self.ring.zero if is_zero else None, self.unknowns.product(a, b)
        return x * y, self.unknowns.product(a, b)

    def _sum(self, total: Sum) -> tuple[Residue | None, Bound]:
        terms = [(k, *self._value(number)) for number, k in total.terms]
        bound = self.unknowns.total([(k, x) for k, _, x in terms], total.constant)
        if total.shift or any(total.noise):
            lo, hi = bound.lo + total.noise[0], bound.hi + total.noise[1]
            inwards, outwards = -(-lo >> total.shift), -(-hi >> total.shift)
            ends = (inwards, hi >> total.shift) if total.is_whole else (lo >> total.shift, outwards)
            bound = self.unknowns.within(*ends)
        m = self.summary.modulus
        unit = pow(m // 2 + 1, total.shift, m)
        residue = self.ring.constant(total.constant * unit)
        for k, term, _ in terms:
            if factor := k * unit % m:
                if term is None:
                    return None, bound
                residue += term if factor == 1 else term * factor
        return self.ring.abbreviated(residue), bound
