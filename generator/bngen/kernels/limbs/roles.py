"""The kernels that the loops call by name: changes of form, table look-ups, and arrays."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from operator import add

from bngen.kernels.limb_operations import LANE_BITS
from bngen.kernels.limbs.arithmetic import LimbArithmetic, Number
from bngen.kernels.limbs.program import LimbProgram, LimbWriter, Node, Parameter
from bngen.representation.montgomery.layout import Layout
from bngen.representation.vectors.limbs import LANE_LIMIT, Limbs, Unit


@dataclass(frozen=True)
class Roles:
    unit: Unit
    has: Collection[str]

    def from_words(self, limbs: Limbs, words: int) -> LimbProgram:
        w = self._writer(r=("fp", limbs.count), a=("words", words))
        number = self._on(w, limbs).from_words([w.load(1, j) for j in range(words)])
        return self._stored(w, number)

    def to_words(self, limbs: Limbs, words: int) -> LimbProgram:
        w = self._writer(r=("words", words), a=("fp", limbs.count))
        arithmetic = self._on(w, limbs)
        number = arithmetic.canonical([w.load(1, j) for j in range(limbs.count)])
        return self._stored(w, arithmetic.to_words(number, words))

    def from_elements(self, limbs: Limbs, words: int) -> LimbProgram:
        w = self._writer(r=("fp", limbs.count), a=("elements", words))
        given = [w.load(1, j) for j in range(words)]
        by_word = _shuffled(w, given, self._orders(words, keeps_order=True))
        return self._stored(w, self._on(w, limbs).from_words(by_word))

    def to_elements(self, limbs: Limbs, words: int) -> LimbProgram:
        w = self._writer(r=("elements", words), a=("fp", limbs.count))
        arithmetic = self._on(w, limbs)
        number = arithmetic.canonical([w.load(1, j) for j in range(limbs.count)])
        orders = self._orders(words, keeps_order=True)[::-1]
        return self._stored(w, _shuffled(w, arithmetic.to_words(number, words), orders))

    def choose(self, vectors: int, entries: int, by_lane: bool) -> LimbProgram:
        """Every entry is read, and just one of the masks is set."""
        lanes = self.unit.lanes
        parameters = [
            Parameter("r", "entry", vectors * lanes, is_written=True),
            Parameter("table", "table", entries * vectors * lanes),
            Parameter("other", "entry", vectors * lanes),
            Parameter("masks", "masks", (entries + 1) * (lanes if by_lane else 1)),
        ]
        w = LimbWriter(lanes, parameters, self.has)
        masks = [(w.load if by_lane else w.broadcast)(3, i) for i in range(entries + 1)]
        for j in range(vectors):
            rivals = [*(w.load(1, i * vectors + j) for i in range(entries)), w.load(2, j)]
            w.store(0, j, w.total(map(w.masked, masks, rivals)))
        return w.finish()

    def takes_arrays(self, field: Layout) -> bool:
        """Whether every column holds a product, a reduction and a carry, with no pass between."""
        limbs = self._array_limbs(field)
        full = [limbs.mask] * limbs.count
        most: int = max(map(add, limbs.columns(full, full), limbs.growth))
        return most + limbs.mask + (LANE_LIMIT >> limbs.bits) < LANE_LIMIT

    def mul_array(self, field: Layout, vectors_of_elements: int) -> LimbProgram:
        words = field.words
        w = self._writer(**dict.fromkeys("rab", ("elements", words * vectors_of_elements)))
        arithmetic = self._on(w, self._array_limbs(field))
        orders = self._orders(words, keeps_order=False)
        for start in range(0, words * vectors_of_elements, words):
            w.note = "transposed"
            a, b = (
                _shuffled(w, [w.load(x, start + j) for j in range(words)], orders) for x in (1, 2)
            )
            reduced = (_plain_product if field.radix == 1 else _montgomery_product)(
                arithmetic, a, b
            )
            w.note = "in words"
            result = arithmetic.to_words(arithmetic.canonical(reduced), words)
            for j, vector in enumerate(_shuffled(w, result, orders[::-1])):
                w.store(0, start + j, vector)
        return _staggered(w.finish(), vectors_of_elements)

    def _orders(self, words: int, keeps_order: bool) -> list[list[int]]:
        return _transposition(list(range(words * self.unit.lanes)), words, keeps_order)

    def _array_limbs(self, field: Layout) -> Limbs:
        bits = field.modulus.bit_length() + 1 if field.radix == 1 else LANE_BITS * field.words
        return Limbs(field.modulus, -(-bits // self.unit.limb_bits), self.unit)

    def _writer(self, **vectors: tuple[str, int]) -> LimbWriter:
        lanes = self.unit.lanes
        parameters = [Parameter(x, kind, n * lanes, x == "r") for x, (kind, n) in vectors.items()]
        return LimbWriter(lanes, parameters, self.has)

    def _on(self, writer: LimbWriter, limbs: Limbs) -> LimbArithmetic:
        return LimbArithmetic(writer, limbs)

    def _stored(self, writer: LimbWriter, vectors: Sequence[Node]) -> LimbProgram:
        for j, vector in enumerate(vectors):
            writer.store(0, j, vector)
        return writer.finish()


def _staggered(program: LimbProgram, parts: int) -> LimbProgram:
    """Of equal parts that need nothing of each other, each starts a third into the one before.

    One part's products then fill the waits of the other's carries, and few values spill.
    """
    length = len(program.order) // parts
    places = {x: j % length + j // length * length // 3 for j, x in enumerate(program.order)}
    program.order.sort(key=places.__getitem__)
    return program


def _product(arithmetic: LimbArithmetic, a: Number, b: Number) -> Number:
    columns = [arithmetic.writer.zero] * arithmetic.limbs.size(wide=True)
    arithmetic.add_product(columns, b, a)
    arithmetic.writer.note = "reduced"
    return columns


def _montgomery_product(arithmetic: LimbArithmetic, a: Number, b: Number) -> Number:
    """From words. With a shifted up by R/W, a product by R gives that by the words' W."""
    limbs, arithmetic.writer.note = arithmetic.limbs, "product"
    shift = limbs.bits * limbs.count - LANE_BITS * len(a)
    most = ((limbs.modulus - 1) ** 2 << shift) + limbs.most_added
    quick_rows = limbs.quick_rows if most < 2 * limbs.modulus * limbs.radix else 0
    columns = _product(arithmetic, arithmetic.from_words(a, shift), arithmetic.from_words(b))
    return arithmetic.reduced(columns, quick_rows)


def _plain_product(arithmetic: LimbArithmetic, a: Number, b: Number) -> Number:
    """From words, which may be longer than the limbs."""
    w, limbs, arithmetic.writer.note = arithmetic.writer, arithmetic.limbs, "product"
    numbers = map(arithmetic.from_words, (a, b))
    factors = ([*lower, w.low_bits(top, limbs.bits)] for *lower, top in numbers)
    return arithmetic.folded(_product(arithmetic, *factors), (limbs.modulus - 1) ** 2)


def _transposition(positions: list[int], words: int, keeps_order: bool) -> list[list[int]]:
    """Orders of the words, from element by element to word by word.

    While an element has an even number, a step parts even from odd, at one permute a vector. If the
    elements may take any order, the first step sets two of them side by side, so that the rest move
    pairs: both are shuffles.
    """
    orders, parts = [positions], [[tuple[int, ...]((x,)) for x in positions]]
    while words > 1:
        ways = 2 if words % 2 == 0 else words
        if ways == 2 and len(orders) == 1 and not keeps_order:
            half = len(positions) // 2
            parts = [[(x, x + half) for x in positions[:half]]]
        parts = [part[j::ways] for j in range(ways) for part in parts]
        orders.append([x for part in parts for group in part for x in group])
        words //= ways
    return orders


def _shuffled(writer: LimbWriter, vectors: list[Node], orders: Sequence[list[int]]) -> list[Node]:
    """Vectors in the first of `orders` pass through the others."""
    lanes = writer.program.lanes
    for old, new in zip(orders, orders[1:], strict=False):  # noqa: RUF007
        homes = {position: divmod(j, lanes) for j, position in enumerate(old)}
        wanted = ([homes[x] for x in new[j : j + lanes]] for j in range(0, len(new), lanes))
        vectors = [_gathered(writer, [(vectors[x], at) for x, at in each]) for each in wanted]
    return vectors


def _gathered(writer: LimbWriter, sources: list[tuple[Node, int]]) -> Node:
    first, *others = dict.fromkeys(vector for vector, _ in sources)
    second, lanes = others[0] if others else first, len(sources)
    starts = {second: lanes, first: 0}
    blend = writer.picked(first, second, [starts.get(x, 0) + at for x, at in sources])
    if len(others) <= 1:
        return blend
    return _gathered(writer, [(blend, j) if x[0] in starts else x for j, x in enumerate(sources)])
