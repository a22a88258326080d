"""How a prime field sits in the limbs of a vector unit, and what its steps do to their ranges."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from operator import add

Range = tuple[int, int]
"""Both ends are included."""

LANE_LIMIT = 1 << 64

SPARE_BITS = 4
"""Three levels of Karatsuba's method multiply sums of eight values, each below 2m."""

SPARE_REGISTERS = 4
"""Beside the columns that a row of a product adds to."""

_IFMA_LANES, _IFMA_BITS = 8, 52
_ESTIMATE_BITS = 8
_LONGEST_SHARED_PRODUCT = 400
_COLUMN_BITS = 60
"""What one product may fill of a lane. The rest is for the sums of the tower."""


@dataclass(frozen=True)
class Unit:
    """What planning needs to know of a vector unit."""

    lanes: int
    limb_bits: int
    splits: bool  # a product of limbs comes as two halves, rather than whole
    registers: int
    inline_instructions: int  # about how many may go to routines that are one kernel each

    @property
    def is_bulky(self) -> bool:
        """Its numbers take more room than those of IFMA, which callers' stacks allow for."""
        return self.lanes * _IFMA_BITS > _IFMA_LANES * self.limb_bits

    def limb_count(self, modulus: int) -> int:
        return -(-(modulus.bit_length() + SPARE_BITS) // self.limb_bits)

    def holds_products(self, modulus: int) -> bool:
        """Whether a lane has room for a column of whole products, and what its reduction adds."""
        return 2 * self.limb_count(modulus) << 2 * self.limb_bits < LANE_LIMIT


@dataclass(frozen=True)
class Limbs:
    """An element x is stored as x·R mod m, where R = 2^(bits·count)."""

    modulus: int
    count: int
    unit: Unit

    @property
    def bits(self) -> int:
        return self.unit.limb_bits

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1

    @property
    def radix(self) -> int:
        return 1 << self.bits * self.count

    @property
    def negated_inverse(self) -> int:
        return -pow(self.modulus, -1, 1 << self.bits) & self.mask

    @property
    def quick_rows(self) -> int:
        """Of a reduction. They add up to 2^bits times too much, which two more rows make slight."""
        return max(0, self.count - 2)

    @property
    def most_added(self) -> int:
        """By a reduction."""
        quick = 1 << self.bits * self.quick_rows
        return ((quick - 1) * self.negated_inverse + self.radix - quick) * self.modulus

    @cached_property
    def growth(self) -> list[int]:
        """The most that a reduction adds to each column, carries apart."""
        full, quick = [self.mask] * self.count, self.quick_rows
        early = self.columns([0, *full[:quick]], full)
        return [*map(add, early, self.columns([0] * quick + full[quick:], full))]

    @property
    def largest_factor_limb(self) -> int:
        """A widening multiplier has bits to spare, so a short sum needs no carry pass."""
        spare = 0 if self.unit.splits else isqrt((1 << _COLUMN_BITS) // self.count)
        return max(self.mask, spare)

    @property
    def estimate_shift(self) -> int:
        """A quotient by m is estimated from the bits above this."""
        return max(0, self.modulus.bit_length() - _ESTIMATE_BITS)

    def first_estimated(self, most: int) -> int:
        """The lowest limb that an estimate reads. Those below it come to under m/4."""
        return max(j for j in range(self.count) if 4 * self.joined([most] * j) < self.modulus)

    @property
    def reciprocal_shift(self) -> int:
        return self.bits if self.unit.splits else 32

    @property
    def reciprocal(self) -> int:
        return (1 << self.estimate_shift + self.reciprocal_shift) // self.modulus

    @property
    def shrink_limit(self) -> int:
        """Below this, rounding the reciprocal costs the estimated quotient under 1/4."""
        return 1 << self.estimate_shift + self.reciprocal_shift - 2

    def montgomery(self, value: int) -> int:
        return value * self.radix % self.modulus

    def size(self, wide: bool) -> int:
        return self.count * (1 + wide)

    def split(self, value: int, wide: bool = False) -> list[int]:
        """Least significant first. The top limb takes all that is left, and the sign."""
        top, bits, mask = self.size(wide) - 1, self.bits, self.mask
        return [value >> bits * j & mask for j in range(top)] + [value >> bits * top]

    def joined(self, limbs: Sequence[int]) -> int:
        return sum(limb << self.bits * j for j, limb in enumerate(limbs))

    def columns(self, a: Sequence[int], b: Sequence[int]) -> list[int]:
        """The most that each column of a product holds, for limbs of at most a and b."""
        columns, bits, mask = [0] * (2 * self.count), self.bits, self.mask
        for i, x in enumerate(a):
            for j, y in enumerate(b, i):
                if self.unit.splits:
                    columns[j] += min(x * y, mask)
                    columns[j + 1] += x * y >> bits
                else:
                    columns[j] += x * y
        return columns

    @property
    def product_instructions(self) -> int:
        """Two for each pair of limbs: its halves, or its product and a sum."""
        return 2 * self.count**2

    @property
    def has_long_products(self) -> bool:
        """Then each product or reduction is a call of its own. Together they would only spill."""
        fills_registers = self.count + SPARE_REGISTERS >= self.unit.registers
        return fills_registers or self.product_instructions > _LONGEST_SHARED_PRODUCT
