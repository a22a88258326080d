"""Runs a vector program limb by limb, in the order and the places that its C has.

A number is a list of signed limbs, and a value is a number for each lane. Every bound is asserted.
"""

from bngen.representation.vectors.limbs import BITS, MASK
from bngen.representation.vectors.program import Kernel, Linear, Products


def whole(limbs):
    return sum(limb << BITS * j for j, limb in enumerate(limbs))


class VectorRunner:
    def __init__(self, arranged, width):
        """With fewer than eight lanes, the program must not move anything between them."""
        self.arranged, self.width = arranged, width
        self.limbs = arranged.program.limbs
        self._inverse = pow(self.limbs.modulus, -1, self.limbs.radix)

    def run(self, inputs, aliases):
        """`aliases` gives, for an output, the input that it is."""
        program, places = self.arranged.program, self.arranged.places

        def address(place):
            is_path = isinstance(place, tuple)
            return (aliases.get(place[0], place[0]), *place[1:]) if is_path else place

        memory = {path: [*map(self.limbs.split, lanes)] for path, lanes in inputs.items()}
        memory |= {x: [*map(self.limbs.split, lanes)] for x, lanes in program.constants.items()}
        self._read = lambda value: memory[address(places.get(value, value))]
        for instruction in (x for block in self.arranged.blocks for x in block):
            lanes = [self._execute(instruction, lane) for lane in range(self.width)]
            for number in lanes:
                self._check(instruction.result, number)
            memory[address(places[instruction.result])] = lanes
        for path, value in self.arranged.copies.items():
            memory[address(path)] = self._read(value)
        return {path: [*map(whole, memory[address(path)])] for path in program.outputs}

    def _check(self, value, number):
        lo, hi = value.limb_range
        assert -(1 << 63) <= lo <= min(number) and max(number) <= hi < 1 << 63
        assert value.bound.lo <= whole(number) <= value.bound.hi
        assert not value.carried or all(0 <= limb <= MASK for limb in number[:-1])

    def _picked(self, pick, lane):
        source, at = divmod(pick.lanes[lane], 8)
        return self._read(pick[source])[at]

    def _execute(self, instruction, lane):
        limbs, wide = self.limbs, instruction.result.wide
        if isinstance(instruction, Linear):
            total = limbs.split(instruction.offset, wide)
            for factors, source in instruction.terms:
                pairs = zip(total, self._picked(source, lane), strict=True)
                total = [x + factors[lane] * y for x, y in pairs]
            assert max(map(abs, total)) < (1 << 63) - (1 << 12)
            return limbs.split(whole(total), wide) if instruction.carries else total
        if isinstance(instruction, Products):
            columns = [0] * limbs.size(wide)
            for pair in instruction.pairs:
                self._accumulate(columns, *(self._picked(pick, lane) for pick in pair))
            return columns
        return limbs.split(self._kernel(instruction.kernel, self._read(instruction.operand)[lane]))

    def _accumulate(self, columns, a, b):
        assert min(*a, *b) >= 0 and max(*a, *b) <= MASK
        for i, x in enumerate(a):
            for j, y in enumerate(b, i):
                columns[j] += x * y & MASK
                columns[j + 1] += x * y >> BITS

    def _kernel(self, kernel, number):
        limbs, x = self.limbs, whole(number)
        m, radix = limbs.modulus, limbs.radix
        if kernel is Kernel.REDUCE:
            assert max(map(abs, number)) + (2 * limbs.count + 1 << BITS) < 1 << 63
            return (x + -x * self._inverse % radix * m) // radix
        assert number == limbs.split(x) and 0 <= x < limbs.shrink_limit
        if kernel is Kernel.SHRINK:
            return x - ((x >> limbs.estimate_shift) * limbs.reciprocal >> BITS) * m
        return pow(x, -1, m) * radix**2 % m if x % m else 0
