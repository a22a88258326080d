"""Products, reductions and carry passes on numbers, each a list of limbs, lowest first."""

from collections.abc import Sequence

from bngen.kernels import limb_operations as ops
from bngen.kernels.limbs.program import LimbWriter, Node
from bngen.representation.vectors.limbs import SPARE_REGISTERS, Limbs

Number = list[Node]


class LimbArithmetic:
    def __init__(self, writer: LimbWriter, limbs: Limbs) -> None:
        self.writer, self.limbs = writer, limbs
        self.splits = limbs.unit.splits
        self.halves = (ops.MUL_ADD_LOW, ops.MUL_ADD_HIGH) if self.splits else (ops.MUL,)
        # A row's columns stay in registers. So do its factors, where each is used twice.
        widest = (limbs.unit.registers - SPARE_REGISTERS) // len(self.halves)
        self.strip = -(-limbs.count // -(-limbs.count // widest))

    def constant(self, value: int) -> Number:
        return [self.writer.constant(limb) for limb in self.limbs.split(value)]

    def add_product(self, columns: Number, a: Number, b: Number) -> None:
        """By rows, so that no product waits for the one before it."""
        if a == b:
            self._add_square(columns, a)
            return
        for start in range(0, len(a), self.strip):
            for i, factor in enumerate(b, start):
                self._add_row(columns, i, a[start : start + self.strip], factor)

    def reduced(self, wide: Number, quick_rows: int) -> Number:
        """Montgomery's reduction. Each row adds a multiple of m that cancels one limb.

        A quick row takes a multiple of m·n₀, which is −1 modulo 2^bits. So its q is the limb
        itself, and the next row need not wait for a product to find it.
        """
        w, limbs, columns = self.writer, self.limbs, list(wide)
        lowest, *upper = self.constant(limbs.modulus)
        negated_inverse = w.constant(limbs.negated_inverse)
        quick = self.constant(limbs.modulus * limbs.negated_inverse + 1 >> limbs.bits)
        for i in range(quick_rows):
            columns[i + 1] = w.place(w.add(columns[i + 1], w.shifted(columns[i], -limbs.bits)))
            self._add_row(columns, i + 1, quick, w.low_bits(columns[i], limbs.bits))
        for i in range(quick_rows, limbs.count):
            q = w.multiply_add(self.halves[0], w.zero, columns[i], negated_inverse)
            if self.splits:
                # Adding the low half of q·m₀ rounds the limb up to a multiple of 2^bits, so its
                # carry is known without that product.
                carry = w.shifted(w.add(columns[i], w.constant(limbs.mask)), -limbs.bits)
                carry = w.multiply_add(ops.MUL_ADD_HIGH, carry, q, lowest)
            else:
                q = w.low_bits(q, limbs.bits)
                carry = w.shifted(w.multiply_add(ops.MUL, columns[i], q, lowest), -limbs.bits)
            w.place(carry)
            self._add_row(columns, i + 1, upper, q)
            columns[i + 1] = w.place(w.add(columns[i + 1], carry))
        return columns[limbs.count :]

    def folded(self, x: Number, most: int) -> Number:
        """Crandall's reduction of an x up to `most`, for m = 2^k − c. It leaves less than 2m.

        Bit k is in the top limb of m. Those above it are not shifted, but take a factor that is.
        """
        w, limbs, top = self.writer, self.limbs, self.limbs.count - 1
        k = limbs.modulus.bit_length()
        c, spare = (1 << k) - limbs.modulus, limbs.bits * limbs.count - k
        while most >= 2 * limbs.modulus or len(x) > limbs.count:
            x, most = self.carried(x), (1 << k) - 1 + c * (most >> k)
            low = [*x[:top], w.low_bits(x[top], limbs.bits - spare)]
            columns = low + [w.zero] * (len(x) + limbs.count)
            self._add_row(columns, 0, self._limbs_of(c), w.shifted(x[top], spare - limbs.bits))
            for j, limb in enumerate(x[limbs.count :]):
                self._add_row(columns, j, self._limbs_of(c << spare), limb)
            x = columns[: max(limbs.count, -(-most.bit_length() // limbs.bits))]
            # Those beyond its length are 0, which only their ranges tell.
            beyond = w.zero
            for column in columns[len(x) :][::-1]:
                beyond = w.shifted(w.add(beyond, column), limbs.bits)
            x[-1] = w.add(x[-1], beyond)
        return x

    def _limbs_of(self, value: int) -> Number:
        starts = range(0, value.bit_length(), self.limbs.bits)
        return [self.writer.constant(value >> j & self.limbs.mask) for j in starts]

    def carried(self, x: Number) -> Number:
        """The top limb keeps all that reaches it."""
        w, bits = self.writer, self.limbs.bits
        result, carry = [], w.zero
        for limb in x[:-1]:
            total = w.add(limb, carry)
            result.append(w.low_bits(total, bits))
            carry = w.shifted(total, -bits)
        return [*result, w.add(x[-1], carry)]

    def shrunk(self, x: Number, first_limb: int) -> Number:
        """x − q·m is below R, so R − m can stand for −m, and what passes R is dropped.

        The top limb can be negative only if the estimate needs the limb below it too. It is then
        shifted by so little that the multiplier never reads the zeros that enter it.
        """
        w, limbs = self.writer, self.limbs
        shifts = ((limb, limbs.bits * j - limbs.estimate_shift) for j, limb in enumerate(x))
        top = w.total(w.shifted(limb, count) for limb, count in list(shifts)[first_limb:])
        q = w.multiply_add(self.halves[-1], w.zero, top, w.constant(limbs.reciprocal))
        if not self.splits:
            q = w.shifted(q, -limbs.reciprocal_shift)
        columns = [*x, w.zero]
        for j, limb in enumerate(self.constant(limbs.radix - limbs.modulus)):
            for k, op in enumerate(self.halves, j):
                columns[k] = w.multiply_add(op, columns[k], q, limb)
        return self._modulo_radix(columns[:-1])

    def canonical(self, x: Number) -> Number:
        """From [0, 2m) to [0, m), carried. x + R − m reaches R just when x is at least m."""
        w, complement = self.writer, self.constant(self.limbs.radix - self.limbs.modulus)
        # Placed from the lowest limb, or the whole sum would wait in registers for its top.
        *_, top = map(w.place, self.carried([*map(w.add, x, complement)]))
        reaches = w.shifted(top, -self.limbs.bits)
        pairs = zip(x, complement, strict=True)
        if self.splits:  # a product by 0 or 1 masks and adds in one instruction
            sums = [w.multiply_add(ops.MUL_ADD_LOW, y, reaches, k) for y, k in pairs]
        else:
            sums = [w.add(y, w.masked(w.sub(w.zero, reaches), k)) for y, k in pairs]
        return self._modulo_radix(sums)

    def from_words(self, words: Sequence[Node], shift: int = 0) -> Number:
        """The integer times 2^shift, which must be below R."""
        limbs = self._regrouped(words, ops.LANE_BITS, self.limbs.bits, self.limbs.count, shift)
        return [*(self.writer.low_bits(x, self.limbs.bits) for x in limbs[:-1]), limbs[-1]]

    def to_words(self, x: Number, count: int) -> list[Node]:
        return self._regrouped(x, self.limbs.bits, ops.LANE_BITS, count, 0)

    def _add_square(self, columns: Number, a: Number) -> None:
        """The products of two different limbs are taken once, and doubled."""
        w, mixed = self.writer, [self.writer.zero] * len(columns)
        for i, factor in enumerate(a):
            self._add_row(mixed, 2 * i + 1, a[i + 1 :], factor)
        columns[:] = [w.add(x, w.shifted(y, 1)) for x, y in zip(columns, mixed, strict=True)]
        for i, factor in enumerate(a):
            self._add_row(columns, 2 * i, [factor], factor)

    def _regrouped(
        self, parts: Sequence[Node], old: int, new: int, count: int, shift: int
    ) -> list[Node]:
        """Each result is the sum of the parts that overlap it. Their bits never meet."""
        w = self.writer

        def piece(j: int) -> Node:
            starts = ((x, old * i + shift - new * j) for i, x in enumerate(parts))
            return w.total(w.shifted(x, start) for x, start in starts if -old < start < new)

        return [piece(j) for j in range(count)]

    def _modulo_radix(self, x: Number) -> Number:
        *lower, top = self.carried(x)
        return [*lower, self.writer.low_bits(top, self.limbs.bits)]

    def _add_row(self, columns: Number, start: int, row: Sequence[Node], factor: Node) -> None:
        w = self.writer
        for first, op in enumerate(self.halves, start):
            for k, limb in enumerate(row, first):
                columns[k] = w.place(w.multiply_add(op, columns[k], factor, limb))
