"""The kernels that take an integer from words to residues, and back."""

from collections.abc import Collection
from dataclasses import dataclass

from bngen.kernels import limb_operations as ops
from bngen.kernels.limb_operations import LANE_BITS, SPLIT_BITS
from bngen.kernels.limbs.arithmetic import LimbArithmetic
from bngen.kernels.limbs.base_changes import BaseChanges
from bngen.kernels.limbs.program import LimbProgram, LimbWriter, Parameter
from bngen.kernels.limbs.residues import LANE_RADIX, Lanes
from bngen.representation.vectors.limbs import Limbs
from bngen.representation.vectors.rns.system import System

COLUMN_BITS = 57
"""A column has both halves of nine products, and a limb of the offset."""


@dataclass(frozen=True)
class RnsRoles:
    system: System
    limbs: Limbs  # one for each lane
    has: Collection[str]

    def from_words(self, words: int) -> LimbProgram:
        """The multiplier reads a word's low bits, and the rest are a digit of their own."""
        w = self._writer(r=("fp", 2 * self.limbs.count), a=("integer", words))
        changes, digits = BaseChanges(w, self.system), {}
        for j in range(words):
            word, rest = w.broadcast(1, j), LANE_BITS - SPLIT_BITS
            digits[LANE_BITS * j] = Lanes(word, 0, LANE_RADIX - 1)
            digits[LANE_BITS * j + SPLIT_BITS] = Lanes(w.shifted(word, -SPLIT_BITS), 0, 1 << rest)
        bases = changes.first, changes.second
        totals = [x.biased(x.nothing) for x in bases]
        for position, digit in digits.items():
            for j, x in enumerate(bases):
                row = x.constant(x.base.stored(LANE_RADIX << position))
                totals[j] = x.add_product(totals[j], digit, row)
        for j, x in enumerate(bases):
            w.store(0, j, x.folded(x.reduced(totals[j])).node)
        return w.finish()

    def to_columns(self) -> LimbProgram:
        """A change of base whose rows are limbs. k counts down, so that no limb is subtracted."""
        system, limbs, lanes = self.system, self.limbs, self.limbs.count
        w = self._writer(r=("columns", lanes), a=("fp", 2 * lanes))
        changes = BaseChanges(w, system)
        ((e, k),) = changes.digits([Lanes(w.load(1, 1), 0, system.second.most)], [1])
        digits = [*(x.node for x in e), w.sub(w.constant(k.hi), k.node)]
        offset = system.limit + system.modulus - k.hi * system.second.product
        low, high = w.constant(*limbs.split(offset)), w.zero
        for digit, weight in zip(digits, changes.weights, strict=True):
            row = limbs.split(abs(weight))
            low = w.multiply_add(ops.MUL_ADD_LOW, low, digit, w.constant(*row))
            high = w.multiply_add(ops.MUL_ADD_HIGH, high, digit, w.constant(0, *row[:-1]))
        w.store(0, 0, w.add(low, high))
        return w.finish()

    def columns_to_words(self, words: int) -> LimbProgram:
        limbs, lanes = self.limbs, self.limbs.count
        w = self._writer(r=("words", words * lanes), a=("fp", lanes * lanes))
        arithmetic = LimbArithmetic(w, limbs)
        columns = [w.load(1, j) for j in range(lanes)]
        shrunk = arithmetic.shrunk(columns, limbs.first_estimated(1 << COLUMN_BITS))
        for j, word in enumerate(arithmetic.to_words(arithmetic.canonical(shrunk), words)):
            w.store(0, j, word)
        return w.finish()

    def _writer(self, **sizes: tuple[str, int]) -> LimbWriter:
        parameters = [Parameter(x, kind, words, x == "r") for x, (kind, words) in sizes.items()]
        return LimbWriter(self.limbs.count, parameters, self.has)
