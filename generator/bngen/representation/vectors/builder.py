"""Builds a vector program while tracking bounds, and corrects a value only when its use needs it.

Sums carry nothing, and may leave limbs negative. Whatever shifts or multiplies a limb needs it
not to be, so no unit needs signed instructions. The corrections are an offset, a carry pass, and an
estimated multiple of m.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from bngen.formulas.program import Path
from bngen.representation import bounds
from bngen.representation.bounds import Bound
from bngen.representation.steps import DoesNotFit
from bngen.representation.vectors.limbs import LANE_LIMIT, Limbs, Range
from bngen.representation.vectors.program import (
    Carry,
    Facts,
    Invert,
    Linear,
    PerLane,
    Pick,
    Products,
    Reduce,
    Shrink,
    Statement,
    Step,
    Term,
    Value,
    VectorProgram,
    term,
)

Source = tuple[Value, int]
"""One lane of a value."""

_Pairs = Sequence[tuple[Pick, Pick]]
_columns = cache(Limbs.columns)
_USUAL_BIAS = 1 << 60


def _hull(ranges: Iterable[Range]) -> Range:
    lows, highs = zip(*ranges, strict=True)
    return min(lows), max(highs)


@cache
def _sum_ranges(terms: tuple[tuple[PerLane, tuple[Range, ...]], ...]) -> tuple[Range, ...]:
    """For each limb, over all the lanes."""
    lanes = range(max(len(k) for k, _ in terms))
    patterns = {tuple(k[j % len(k)] for k, _ in terms) for j in lanes}

    def in_lane(factors: Sequence[int], ranges: Sequence[Range]) -> Range:
        lo = hi = 0
        for k, (least, most) in zip(factors, ranges, strict=True):
            lo, hi = lo + k * (least if k > 0 else most), hi + k * (most if k > 0 else least)
        return lo, hi

    limbs = zip(*(ranges for _, ranges in terms), strict=True)
    return tuple(_hull(in_lane(x, ranges) for x in patterns) for ranges in limbs)


def _power_of_two(count: int) -> int:
    return 1 << (count - 1).bit_length() if count > 0 else 0


def _per_lane(values: Iterable[int]) -> PerLane:
    listed = tuple(values)
    return listed if len(set(listed)) > 1 else listed[:1]


class VectorBuilder:
    def __init__(self, limbs: Limbs, lanes: int, shares_kernels: bool) -> None:
        """With one lane, all the unit's lanes are alike."""
        self.limbs, self.lanes, self.shares_kernels = limbs, lanes, shares_kernels
        self.program = VectorProgram(limbs)
        self.facts = self.program.facts
        self.group = 0
        self._carry = LANE_LIMIT >> limbs.bits
        self._made: dict[Value, Statement] = {}
        self._corrected: dict[tuple[Value, str], Value] = {}
        self._constants: dict[PerLane, Value] = {}

    def input(self, path: Path) -> Value:
        self.program.inputs[path] = self._value(self._standard_facts())
        return self.program.inputs[path]

    def constant(self, values: Iterable[int]) -> Value:
        return self._stored(map(self.limbs.montgomery, values))

    def pick(self, sources: Sequence[Source | None]) -> Pick:
        """None stands for any lane. Beyond two values, some are blended first."""
        values = list(dict.fromkeys(source[0] for source in sources if source))
        if len(values) > 2:
            early = [x if x and x[0] in values[:2] else None for x in sources]
            blend = self.linear([Term((1,), self.pick(early))])
            return self.pick([(blend, j) if early[j] else x for j, x in enumerate(sources)])
        width = self.lanes
        lanes = tuple(width * values.index(x[0]) + x[1] if x else j for j, x in enumerate(sources))
        return Pick(values[0], values[-1], () if lanes == tuple(range(width)) else lanes)

    def linear(self, terms: Iterable[Term]) -> Value:
        """Where a limb could overflow, operands are carried, and then multiplied in earnest."""
        kept = [Term(_per_lane(k), source) for k, source in terms if any(k)]
        fixed = [x for x in kept if all(y in self.program.constants for y in x.source[:2])]
        if fixed or not kept:
            total = self._stored(x.lo % self.limbs.modulus for x in self._sum_bounds(fixed, 0))
            kept = [term(1, total), *(x for x in kept if x not in fixed)]
        if kept == [term(1, kept[0].source.first)]:
            return kept[0].source.first
        for correction in (self._with_carried_source, self._as_product):
            if self._fits(self._sum_limbs(kept)):
                break
            for j in sorted(range(len(kept)), key=lambda j: -self._weight(kept[j])):
                if not self._fits(self._sum_limbs(kept)):
                    kept[j] = correction(kept[j])
        else:
            if not self._fits(self._sum_limbs(kept)):
                raise DoesNotFit
        return self._linear(kept, (), self.group)

    def products(self, pairs: _Pairs) -> Value:
        for correction in (self.factor, lambda x: self.carried(self.factor(x))):
            fitted = tuple((a.renamed(correction), b.renamed(correction)) for a, b in pairs)
            if self._fits(columns := self._column_ranges(fitted)):
                return self._products(fitted, columns)
        if len(pairs) == 1:
            raise DoesNotFit
        halves = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
        return self.linear(term(1, self.products(half)) for half in halves)

    def cross_terms(self, low: Value, high: Value) -> Value | None:
        """a·d + c·b by Karatsuba's method, from the products a·b and c·d. None if it does not suit.

        With the sums left uncarried, the terms cancel in each column, which so stays small and is
        never negative. The prover sees that only if one kernel has all three products.
        """
        if self.limbs.unit.splits or self.limbs.has_long_products:
            return None
        steps = [self._made[x].step for x in (low, high) if self._made[x].group == self.group]
        pairs = [pair for step in steps if isinstance(step, Products) for pair in step.pairs]
        factors = {x.first for pair in pairs for x in pair} - self.program.constants.keys()
        if len(factors) != 4:
            return None
        (a, b), (c, d) = pairs
        if not self._fits(columns := self._column_ranges([(a, d), (c, b)])):
            return None
        left = self.linear([Term((1,), a), Term((1,), c)])
        right = self.linear([Term((1,), b), Term((1,), d)])
        sums = [(Pick.whole(left), Pick.whole(right))]
        middle = self._products(sums, self._column_ranges(sums))
        terms = term(1, middle), term(-1, low), term(-1, high)
        facts = Facts(self._sum_bounds(terms, 0), columns, False)
        return self._add(Linear(terms), facts, self.group)

    def reduce(self, x: Value) -> Value:
        m, radix, n = self.limbs.modulus, self.limbs.radix, self.limbs.count
        y = self._unsigned(x)
        if y != x and self.facts[y].hi >= m * radix:
            # It will be shrunk in any case, which is simpler if it is known not to be tiny.
            y = self._unsigned(x, least=radix << self.limbs.estimate_shift + 3)
        x, most = y, self.limbs.most_added
        ends = ((it.lo // radix, (it.hi + most) // radix) for it in self.facts[x].bounds)
        each = [bounds.unknown(lo, hi) for lo, hi in ends]
        upper = zip(self.facts[x].limbs[n:], self.limbs.growth[n:], strict=True)
        limbs = [(lo, hi + growth) for (lo, hi), growth in upper]
        limbs[0] = limbs[0][0], limbs[0][1] + self._carry
        return self._add(Reduce(x), Facts(tuple(each), tuple(limbs), False), self.group)

    def invert(self, x: Value) -> Value:
        return self._add(Invert(self.standard(x)), self._standard_facts(), self.group)

    def carried(self, x: Value) -> Value:
        if self.facts[x].carried and self.facts[x].lo >= 0:
            return x
        y = self._unsigned(x)
        if (y, "carried") not in self._corrected:
            facts = self._carried_facts(self.facts[y].bounds, self.program.wide[y])
            self._corrected[y, "carried"] = self._correct(Carry(y), facts)
        return self._corrected[y, "carried"]

    def factor(self, x: Value, room: int = 1) -> Value:
        """A congruent value that the multiplier can read, even at `room` times its size."""
        if (x, "standard") in self._corrected:
            return self._corrected[x, "standard"]
        if self.facts[self._unsigned(x)].hi * room >= self.limbs.radix:
            return self.standard(x)
        y = self._with_top_to_spare(x)
        largest = max(self.limbs.mask, self.limbs.largest_factor_limb // room)
        is_readable = all(lo >= 0 and hi <= largest for lo, hi in self.facts[y].limbs)
        return y if is_readable else self.carried(x)

    def standard(self, x: Value) -> Value:
        """A congruent value that is carried, and in [0, 2m)."""
        if self.facts[self._unsigned(x)].hi < 2 * self.limbs.modulus:
            return self.carried(x)
        if (x, "standard") not in self._corrected:
            self._corrected[x, "standard"] = self._shrunk(x)
        return self._corrected[x, "standard"]

    def finish(self, outputs: Mapping[Path, Value]) -> VectorProgram:
        program = self.program
        for path, value in outputs.items():
            value = self.standard(value)
            if value not in self._made or value in program.outputs.values():
                value = self._linear([term(1, value)], (), self.group + 1)
            program.outputs[path] = value
        needed = set(program.outputs.values())
        for statement in reversed(program.body):
            if statement.result in needed:
                needed.update(statement.step.operands)
        live = (x for x in program.body if x.result in needed)
        program.body = sorted(live, key=lambda x: x.group)
        return program

    def _unsigned(self, x: Value, least: int = 0) -> Value:
        """x plus a multiple of m that makes it `least` or more, with no lower limb negative.

        Each limb of the multiple borrows from the one above it, which leaves its value alone.
        """
        facts, limbs, wide = self.facts[x], self.limbs, self.program.wide[x]
        deepest = min((lo for lo, _ in facts.limbs[:-1]), default=0)
        if facts.lo >= least and deepest >= 0:
            return x
        key = x, f"at least {least}"
        if key not in self._corrected:
            unit = limbs.modulus ** (1 + wide)
            times, borrowed = self._offset_sizes(facts, -((facts.lo - least) // unit), deepest)
            offset = limbs.split(unit * times, wide)
            for j in range(len(offset) - 1):
                offset[j] += borrowed << limbs.bits
                offset[j + 1] -= borrowed
            made, terms, group = self._joined_by_corrections(x), [term(1, x)], self._group_of(x)
            if made and isinstance(made.step, Linear) and not made.step.offset:
                terms = list(made.step.terms)
            self._corrected[key] = self._linear(terms, tuple(offset), group)
            self._keep_name(x, self._corrected[key])
        return self._corrected[key]

    def _offset_sizes(self, facts: Facts, times: int, deepest: int) -> tuple[int, int]:
        """The multiple, and what each limb borrows. Shared kernels are fewer if these are usual."""
        limbs, m = self.limbs, self.limbs.modulus
        times, borrowed = max(0, times), _power_of_two(-(deepest // limbs.mask))
        if not self.shares_kernels:
            return times, borrowed
        if len(facts.limbs) == limbs.count:
            return _power_of_two(times), borrowed
        if self._fits([*facts.limbs, (-_USUAL_BIAS // 2, 0)]):
            borrowed = max(borrowed, _USUAL_BIAS >> limbs.bits)
        # The first that leaves the reduced value below 2m. Beyond that, it is shrunk in any case.
        room = limbs.radix // m
        harmless = (x for x in (room // 2, room // 4) if facts.hi + x * m * m < room * m * m)
        usual = next((x for x in harmless if x >= times), None)
        if usual is None and facts.hi + times * m * m >= room * m * m:
            usual = room * _power_of_two(max(4, -(-times // room)))
        return usual or times, borrowed

    def _with_top_to_spare(self, x: Value) -> Value:
        """Where the lower limbs have borrowed from the top one, this adds m once more."""
        y = self._unsigned(x)
        return y if self.facts[y].limbs[-1][0] >= 0 else self._unsigned(x, self.limbs.modulus)

    def _shrunk(self, x: Value) -> Value:
        """The estimate leaves out the low limbs that come to under m/4, and so is never too large.

        It is short of x/m by under 1 + 1/4 + 1/4, and a little for the bits that it shifts out.
        """
        limbs, m = self.limbs, self.limbs.modulus
        y = self._unsigned(x)
        highs, first = [hi for _, hi in self.facts[y].limbs], self._first_limb(y)
        lost = limbs.joined(highs[:first]) + (limbs.count - first << limbs.estimate_shift)
        if self.facts[y].lo < lost:
            # Or what is left out could make the estimate of a small number negative.
            y = self._with_top_to_spare(x)
        facts = self.facts[y]
        highs = [hi for _, hi in facts.limbs]
        if facts.hi >= limbs.shrink_limit:
            raise DoesNotFit
        growth = 2 * limbs.mask if limbs.unit.splits else (facts.hi // m) * limbs.mask
        if max(highs) + growth + self._carry >= LANE_LIMIT:
            raise DoesNotFit
        return self._correct(Shrink(y, self._first_limb(y)), self._standard_facts())

    def _first_limb(self, x: Value) -> int:
        """Of those that an estimate reads. Two sizes stand for all limbs, so few kernels differ."""
        limbs, high = self.limbs, max((hi for _, hi in self.facts[x].limbs[:-1]), default=0)
        return limbs.first_estimated(LANE_LIMIT if high >> limbs.bits + 8 else 1 << limbs.bits + 8)

    def _linear(self, terms: Sequence[Term], offset: tuple[int, ...], group: int) -> Value:
        limbs = self._sum_limbs(terms)
        if offset:
            limbs = tuple((lo + k, hi + k) for (lo, hi), k in zip(limbs, offset, strict=True))
        (factors, source), *others = terms
        moves = not (others or offset) and set(factors) <= {0, 1}
        carried = moves and all(self.facts[x].carried for x in source[:2])
        facts = Facts(self._sum_bounds(terms, self.limbs.joined(offset)), limbs, carried)
        return self._add(Linear(tuple(terms), offset), facts, group)

    def _bounds_of(self, pick: Pick) -> Sequence[Bound]:
        first, second = self.facts[pick.first].bounds, self.facts[pick.second].bounds
        return [(first + second)[j] for j in pick.lanes] or first

    def _limbs_of(self, pick: Pick) -> tuple[Range, ...]:
        first, second = self.facts[pick.first].limbs, self.facts[pick.second].limbs
        return first if first is second else tuple(map(_hull, zip(first, second, strict=True)))

    def _sum_bounds(self, terms: Sequence[Term], offset: int) -> tuple[Bound, ...]:
        sources = [(k, self._bounds_of(source)) for k, source in terms]
        constant = [(1, bounds.exactly(offset))] * bool(offset)
        return tuple(
            bounds.combination([(k[j % len(k)], each[j]) for k, each in sources] + constant)
            for j in range(self.lanes)
        )

    def _sum_limbs(self, terms: Sequence[Term]) -> tuple[Range, ...]:
        return _sum_ranges(tuple((k, self._limbs_of(source)) for k, source in terms))

    def _products(self, pairs: _Pairs, columns: tuple[Range, ...]) -> Value:
        lanes = [map(bounds.product, *map(self._bounds_of, pair)) for pair in pairs]
        sums = (bounds.combination((1, x) for x in it) for it in zip(*lanes, strict=True))
        return self._add(Products(tuple(pairs)), Facts(tuple(sums), columns, False), self.group)

    def _column_ranges(self, pairs: _Pairs) -> tuple[Range, ...]:
        def highs(pick: Pick) -> tuple[int, ...]:
            return tuple(hi for _, hi in self._limbs_of(pick))

        each = (_columns(self.limbs, highs(a), highs(b)) for a, b in pairs)
        return tuple((0, sum(column)) for column in zip(*each, strict=True))

    def _weight(self, x: Term) -> int:
        return max(hi - lo for lo, hi in self._sum_limbs([x]))

    def _fits(self, limbs: Sequence[Range]) -> bool:
        """Even after an offset, which is under twice the deepest limb, a reduction and a carry."""
        deepest, highest = min(0, *(lo for lo, _ in limbs)), max(hi for _, hi in limbs)
        room = max(self.limbs.growth) + 4 * self.limbs.mask + 2 * self._carry
        return highest - 2 * deepest + room < LANE_LIMIT

    def _with_carried_source(self, x: Term) -> Term:
        return Term(x.factors, x.source.renamed(self.carried))

    def _as_product(self, x: Term) -> Term:
        factors, source = Pick.whole(self.constant(x.factors)), x.source
        if self.program.wide[source.first]:
            product = self.products([(Pick.whole(self.reduce(source.first)), factors)])
            return term(1, self.carried(product))
        return term(1, self.carried(self.reduce(self.products([(source, factors)]))))

    def _stored(self, lanes: Iterable[int]) -> Value:
        stored = _per_lane(lanes)
        if stored not in self._constants:
            each = [bounds.exactly(stored[j % len(stored)]) for j in range(self.lanes)]
            self._constants[stored] = self._value(self._carried_facts(each, wide=False))
            self.program.constants[self._constants[stored]] = stored
        return self._constants[stored]

    def _standard_facts(self) -> Facts:
        each = [bounds.unknown(0, 2 * self.limbs.modulus - 1) for _ in range(self.lanes)]
        return self._carried_facts(each, wide=False)

    def _carried_facts(self, each: Sequence[Bound], wide: bool) -> Facts:
        top = self.limbs.split(max(x.hi for x in each), wide)[-1]
        lower = [(0, self.limbs.mask)] * (self.limbs.size(wide) - 1)
        return Facts(tuple(each), (*lower, (0, top)), True)

    def _joined_by_corrections(self, x: Value) -> Statement | None:
        """A correction joins the operation that made the value, saving a trip through memory.

        That of a wide value joins its use, or the long kernels of products would come in variants.
        """
        return None if self.program.wide[x] and self.shares_kernels else self._made.get(x)

    def _group_of(self, x: Value) -> int:
        made = self._joined_by_corrections(x)
        return made.group if made else self.group

    def _correct(self, step: Carry | Shrink, facts: Facts) -> Value:
        result = self._add(step, facts, self._group_of(step.operand))
        self._keep_name(step.operand, result)
        return result

    def _keep_name(self, old: Value, new: Value) -> None:
        if old in self.program.names:
            self.program.names[new] = self.program.names[old]

    def _value(self, facts: Facts) -> Value:
        value = self.program.new_value(len(facts.limbs) > self.limbs.count)
        self.facts[value] = facts
        return value

    def _add(self, step: Step, facts: Facts, group: int) -> Value:
        statement = Statement(self._value(facts), step, group)
        self.program.body.append(statement)
        self._made[statement.result] = statement
        return statement.result
