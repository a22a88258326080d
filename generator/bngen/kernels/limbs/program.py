"""Limb programs: straight-line code on whole vectors, with each value defined once."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bngen.kernels import limb_operations as ops
from bngen.kernels.limb_operations import LANE_BITS, LimbOp, Vector

Node = int


class Parameter(NamedTuple):
    """A pointer. One that is written may equal any other of its kind."""

    name: str
    kind: str
    words: int
    is_written: bool = False


class Memory(NamedTuple):
    parameter: int
    word: int
    is_broadcast: bool = False  # one word for all the lanes, rather than a word for each


class Constant(NamedTuple):
    words: Vector  # for each lane, or one for all


class Operation(NamedTuple):
    """A STORE parks its operand in memory. A BROADCAST of that is the lane `shift` of it, and takes
    no place in the order, since whatever uses it reads it from there."""

    op: LimbOp
    operands: tuple[Node, ...]
    shift: int = 0


ZERO = Constant((0,))


@dataclass
class LimbProgram:
    lanes: int
    parameters: list[Parameter]
    nodes: list[Memory | Constant | Operation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for each node, what it is part of
    order: list[Node] = field(default_factory=list)  # of the operations that are needed
    stores: dict[Memory, Node] = field(default_factory=dict)

    def operation(self, node: Node) -> Operation:
        operation = self.nodes[node]
        assert isinstance(operation, Operation)
        return operation

    def source(self, node: Node) -> Node:
        """Itself, or the parked vector that it is a lane of."""
        it = self.nodes[node]
        return it.operands[0] if isinstance(it, Operation) and it.op is ops.BROADCAST else node


class LimbWriter:
    """An operation takes its place in the order only once something needs it.

    So a factor is made just before its product, and a column just before its reduction, and few
    values wait in registers.
    """

    def __init__(self, lanes: int, parameters: list[Parameter], has: Collection[str]) -> None:
        self.program = LimbProgram(lanes, parameters)
        self.has = has
        self.note = ""
        self._known: dict[object, Node] = {}
        self._placed: set[Node] = set()
        self.zero = self.constant(0)

    def constant(self, *words: int) -> Node:
        wrapped = tuple(word % (1 << LANE_BITS) for word in words)
        return self._leaf(Constant(wrapped if len(set(wrapped)) > 1 else wrapped[:1]))

    def load(self, parameter: int, vector: int) -> Node:
        return self._leaf(Memory(parameter, vector * self.program.lanes))

    def broadcast(self, parameter: int, word: int) -> Node:
        return self._leaf(Memory(parameter, word, is_broadcast=True))

    def each_lane(self, vector: Node) -> list[Node]:
        """Each in all the lanes. Memory broadcasts them, which takes no arithmetic unit."""
        parked = self.place(self.apply(ops.STORE, vector))
        lanes = range(self.program.lanes)
        return [self._node(Operation(ops.BROADCAST, (parked,), j)) for j in lanes]

    def store(self, parameter: int, vector: int, value: Node) -> None:
        if isinstance(self.program.nodes[value], Memory):
            value = self.apply(ops.MOVE, value)  # it is read before any result can replace it
        self.program.stores[Memory(parameter, vector * self.program.lanes)] = self.place(value)

    def add(self, a: Node, b: Node) -> Node:
        return b if a == self.zero else a if b == self.zero else self.apply(ops.ADD, a, b)

    def sub(self, a: Node, b: Node) -> Node:
        return a if b == self.zero else self.apply(ops.SUB, a, b)

    def low_bits(self, a: Node, bits: int) -> Node:
        return self.masked(a, self.constant((1 << bits) - 1))

    def masked(self, a: Node, mask: Node) -> Node:
        return self.zero if self.zero in (a, mask) else self.apply(ops.AND, a, mask)

    def shifted(self, a: Node, count: int) -> Node:
        """a·2^count, rounded down."""
        if abs(count) >= LANE_BITS or a == self.zero:
            return self.zero
        if count == 1:
            return self.add(a, a)  # more of a core's units add than shift
        op = ops.SHIFT_LEFT if count > 0 else ops.SHIFT_RIGHT
        return self._node(Operation(op, (a,), abs(count))) if count else a

    def total(self, terms: Iterable[Node]) -> Node:
        total = self.zero
        for term in terms:
            total = self.add(total, term)
        return total

    def picked(self, first: Node, second: Node, lanes: Sequence[int]) -> Node:
        if not lanes:
            return first
        if first == second:
            count = self.program.lanes
            return self.apply(ops.PERMUTE, first, self.constant(*(j % count for j in lanes)))
        numbered = tuple(range(len(lanes))), tuple(range(len(lanes), 2 * len(lanes)))
        for op in ops.SHUFFLES:
            if op.name in self.has and op.meaning(*numbered) == tuple(lanes):
                return self.apply(op, first, second)
        return self.apply(ops.PERMUTE_TWO, first, second, self.constant(*lanes))

    def multiply_add(self, op: LimbOp, total: Node, a: Node, b: Node) -> Node:
        """`op` is a split multiplier's half, or the widening product."""
        if self.zero in (a, b):
            return total
        if op is not ops.MUL:
            return self.apply(op, a, b, total)
        if ops.NARROW.name in self.has:
            a, b = self.apply(ops.NARROW, a), self.apply(ops.NARROW, b)
        if ops.MUL_ADD.name in self.has and total != self.zero:
            return self.apply(ops.MUL_ADD, a, b, total)
        match self.program.nodes[total]:
            case Operation(ops.SUB, (self.zero, negated)):
                return self.sub(self.apply(op, a, b), negated)
        return self.add(total, self.apply(op, a, b))

    def apply(self, op: LimbOp, *operands: Node) -> Node:
        return self._node(Operation(op, operands))

    def place(self, root: Node) -> Node:
        """Puts it next in the order, after whatever it needs that is not there yet."""
        nodes, placed, stack = self.program.nodes, self._placed, [root]
        while stack:
            node = stack[-1]
            if node in placed:
                stack.pop()
            elif waiting := [x for x in nodes[node][1] if x not in placed]:  # type: ignore[misc,union-attr]
                stack += reversed(waiting)
            else:
                placed.add(node)
                self.program.order.append(stack.pop())
        return root

    def finish(self) -> LimbProgram:
        program = self.program
        self._drop_needless_masks()
        needed = set(program.stores.values())
        for node in reversed(program.order):
            if node in needed:
                needed.update(program.operation(node).operands)
        program.order = [
            node for node in program.order if node in needed and program.source(node) == node
        ]
        return program

    def _drop_needless_masks(self) -> None:
        """A split multiplier ignores the bits above a limb, so what only it reads may keep them."""
        program, mask = self.program, self._known.get(Constant(((1 << ops.SPLIT_BITS) - 1,)))
        if ops.MUL_ADD_LOW.name not in self.has:
            return
        read_whole, unmasked = set(program.stores.values()), dict[Node, Node]()
        for node in reversed(program.order):
            op, operands, _ = program.operation(node)
            if op is ops.AND and operands[1] == mask and node not in read_whole:
                unmasked[node] = operands[0]
            elif op.multiplies:
                read_whole.add(operands[2])
            elif node in read_whole or not (op.permutes or self._blanks(node)):
                read_whole.update(operands)
        for node in program.order if unmasked else ():
            op, operands, shift = program.operation(node)
            program.nodes[node] = Operation(op, tuple(unmasked.get(x, x) for x in operands), shift)

    def _blanks(self, node: Node) -> bool:
        """Whether it leaves each lane either as it is or 0."""
        op, operands, _ = self.program.operation(node)
        counts = self.program.nodes[operands[-1]]
        is_fixed_shift = op is ops.SHIFT_LEFT_EACH and isinstance(counts, Constant)
        return is_fixed_shift and set(counts[0]) == {0, LANE_BITS}  # type: ignore[arg-type]

    def _leaf(self, leaf: Memory | Constant) -> Node:
        node = self._node(leaf)
        self._placed.add(node)
        return node

    def _node(self, node: Memory | Constant | Operation) -> Node:
        if node not in self._known:
            self._known[node] = len(self.program.nodes)
            self.program.nodes.append(node)
            self.program.notes.append(self.note)
        return self._known[node]
