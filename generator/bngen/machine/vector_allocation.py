"""Gives a limb program's values their registers, in one pass.

When none is free, the value whose next use is furthest leaves (Belady). Inputs and constants are
read again from where they are, and other values wait in the kernel's `spill` argument.
"""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Sequence

from bngen.kernels import limb_operations as ops
from bngen.kernels.limbs.program import (
    ZERO,
    Constant,
    LimbProgram,
    Memory,
    Node,
    Operation,
    Parameter,
)
from bngen.machine.vector_program import TABLE, Location, VectorInstruction, VectorKernel
from bngen.machine.vector_scheduling import scheduled
from bngen.machine.vector_unit import VectorUnit

_Event = Node | Memory
"""An operation, or the store to a result."""

_NEAR_SLOTS = 16
"""So few are all near enough, even for a broadcast."""


def allocate(program: LimbProgram, unit: VectorUnit, frameless: bool = False) -> VectorKernel:
    """A frameless kernel keeps its order, and spills only if no input or constant can leave."""
    order = program.order if frameless else scheduled(program, unit.costs, len(unit.registers))
    events = _with_stores(program, order)
    return _Allocator(program, unit, events, frameless).run()


def _with_stores(program: LimbProgram, order: Sequence[Node]) -> list[_Event]:
    """A result is stored once it is made, and the inputs that it may replace are done with."""
    made = {node: j for j, node in enumerate(order)}
    last_read: dict[tuple[str, int], int] = {}

    def slot(at: Memory) -> tuple[str, int]:
        return program.parameters[at.parameter].kind, at.word

    for j, node in enumerate(order):
        for x in program.operation(node).operands:
            if isinstance(at := program.nodes[x], Memory):
                last_read[slot(at)] = j
    after: dict[int, list[Memory]] = defaultdict(list)
    for to, node in program.stores.items():
        after[max(made.get(node, -1), last_read.get(slot(to), -1))].append(to)
    return [*after[-1], *(x for j, node in enumerate(order) for x in (node, *after.get(j, ())))]


class _Allocator:
    def __init__(
        self, program: LimbProgram, unit: VectorUnit, events: Sequence[_Event], frameless: bool
    ) -> None:
        self.program, self.unit, self.events, self.frameless = program, unit, events, frameless
        self.body: list[VectorInstruction] = []
        self.free = deque(range(len(unit.registers)))
        self.registers: dict[Node, int] = {}
        self.uses: dict[Node, list[int]] = defaultdict(list)  # the next one is last
        for position, event in reversed(list(enumerate(events))):
            for node in dict.fromkeys(self._operands(event)):
                self.uses[node].append(position)
        self.homes = {x: at for x in self.uses if isinstance(at := program.nodes[x], Memory)}
        self.table = self._constants()
        self.parked: dict[Node, set[Node]] = defaultdict(set)  # the lanes of each that are wanted
        for node in self.uses:
            if program.source(node) != node:
                self.parked[program.source(node)].add(node)
        self.spill = len(program.parameters)
        self.free_slots: list[Memory] = []
        self.last_read: list[Memory] = []  # slots that are free once this instruction has run
        self.slots = self.position = 0
        self.note = ""

    def run(self) -> VectorKernel:
        program = self.program
        for position, event in enumerate(self.events):
            self.position = position
            if isinstance(event, Memory):
                self._emit(ops.STORE, event, self._in_register(program.stores[event], ()))
                self._used([program.stores[event]])
            else:
                self.note = program.notes[event]
                self._operation(event, program.operation(event))
            self.free_slots += self.last_read
            self.last_read.clear()
        spill = [Parameter("spill", "spill", self.slots * program.lanes, True)] * bool(self.slots)
        body = self._with_busiest_slots_first() if self.slots > _NEAR_SLOTS else self.body
        return VectorKernel(program.lanes, [*program.parameters, *spill], self.table, body)

    def _with_busiest_slots_first(self) -> list[VectorInstruction]:
        """Short offsets reach those, and a long kernel runs only as fast as it is fetched."""
        lanes = self.program.lanes

        def slot(at: Location) -> int | None:
            is_spill = isinstance(at, Memory) and at.parameter == self.spill
            return at.word // lanes if isinstance(at, Memory) and is_spill else None

        uses = Counter(slot(at) for x in self.body for at in (x.result, *x.operands))
        del uses[None]
        ranks = {old: new for new, (old, _) in enumerate(uses.most_common())}

        def moved(at: Location) -> Location:
            if isinstance(at, int) or at.parameter != self.spill:
                return at
            return at._replace(word=ranks[at.word // lanes] * lanes + at.word % lanes)

        return [
            VectorInstruction(op, moved(result), tuple(map(moved, operands)), shift, note)
            for op, result, operands, shift, note in self.body
        ]

    def _operands(self, event: _Event) -> Sequence[Node]:
        if isinstance(event, Memory):
            return [self.program.stores[event]]
        return self.program.operation(event).operands

    def _constants(self) -> list[int]:
        """Single words come first, where short offsets reach them."""
        lanes, table = self.program.lanes, list[int]()
        nodes = ((x, self.program.nodes[x]) for x in sorted(self.uses))
        constants = {x: y.words for x, y in nodes if isinstance(y, Constant) and y != ZERO}
        for node, words in sorted(constants.items(), key=lambda x: len(x[1])):
            is_broadcast = len(words) == 1 and bool(self.unit.syntax.broadcast)
            if not is_broadcast:
                table += [0] * (-len(table) % lanes)
            self.homes[node] = Memory(TABLE, len(table), is_broadcast)
            table += words if is_broadcast else words * (lanes // len(words))
        return table

    def _operation(self, node: Node, operation: Operation) -> None:
        op, insn = operation.op, self.unit.by_operation[operation.op.name]
        operands = dict(zip(op.operands, operation.operands, strict=False))
        if op is ops.STORE:
            self._park(node, operands["a"])
            return
        if op is ops.MOVE:
            copy = self._replaceable(operands["a"], operation.operands)
            self._used(operation.operands, kept=copy)
            self.registers[node] = copy
            return
        if op.commutes and self._is_better_swapped(operands, insn.memory, insn.tied):
            operands["a"], operands["b"] = operands["b"], operands["a"]
        needed = list(operands.values())
        places: dict[str, Location] = {}
        for name in sorted(operands, key=lambda x: (x == insn.tied, x == insn.memory)):
            x, is_alone = operands[name], needed.count(operands[name]) == 1
            if name == insn.tied:
                places[name] = self._replaceable(x, needed)
            elif name == insn.memory and is_alone and self._stays_in_memory(x):
                places[name] = self.homes[x]
            else:
                places[name] = self._in_register(x, needed)
        result = places[insn.tied] if insn.tied else None
        self._used(dict.fromkeys(needed), kept=result)
        if not isinstance(result, int):
            result = self._spare(())
        self.registers[node] = result
        ordered = tuple(places[name] for name in operands)
        self.body.append(VectorInstruction(op, result, ordered, operation.shift, self.note))

    def _park(self, node: Node, vector: Node) -> None:
        register = self._in_register(vector, ())
        self.homes[node] = slot = self._slot()
        self._emit(ops.STORE, slot, register)
        self._used([vector])
        for x in self.parked[node]:
            self.homes[x] = Memory(self.spill, slot.word + self.program.operation(x).shift, True)

    def _slot(self) -> Memory:
        if not self.free_slots:
            self.free_slots.append(Memory(self.spill, self.slots * self.program.lanes))
            self.slots += 1
        return self.free_slots.pop()

    def _is_better_swapped(
        self, operands: dict[str, Node], memory: str | None, tied: str | None
    ) -> bool:
        if memory in ("a", "b"):
            x, other = operands[memory], operands["b" if memory == "a" else "a"]
            if lanes := [y for y in (x, other) if self.program.source(y) != y]:
                return x not in lanes
            if other not in self.registers and other in self.homes:
                return x in self.registers or self._next_use(other) > self._next_use(x)
        if tied in ("a", "b"):
            return len(self.uses[operands[tied]]) > 1
        return False

    def _next_use(self, node: Node) -> int:
        """After this instruction."""
        uses = self.uses[node]
        at = -2 if uses[-1] == self.position else -1
        return uses[at] if len(uses) >= -at else 4 * len(self.events)

    def _stays_in_memory(self, node: Node) -> bool:
        """A load pays only if the value will still be in its register for its next use."""
        if node in self.registers or node not in self.homes:
            return False
        if len(self.uses[node]) == 1 or self.program.source(node) != node:
            return True
        if len(self.free) > 2:
            return False
        clean = (self.uses[x][-1] for x in self.registers if x in self.homes)
        return max(clean, default=0) <= self._next_use(node)

    def _in_register(self, node: Node, needed: Collection[Node]) -> int:
        if node not in self.registers:
            self.registers[node] = self._fetched(node, needed)
        return self.registers[node]

    def _replaceable(self, node: Node, needed: Collection[Node]) -> int:
        """A register that holds the value, and that the instruction may overwrite."""
        if node not in self.registers:
            return self._fetched(node, needed)
        if len(self.uses[node]) == 1:
            return self.registers[node]
        copy = self._spare(needed)
        self._emit(ops.MOVE, copy, self.registers[node])
        return copy

    def _fetched(self, node: Node, needed: Collection[Node]) -> int:
        register = self._spare(needed)
        if (home := self.homes.get(node)) is None:
            self._emit(ops.ZERO, register)
        else:
            self._emit(ops.BROADCAST if home.is_broadcast else ops.LOAD, register, home)
        return register

    def _spare(self, needed: Collection[Node]) -> int:
        if self.free:
            return self.free.popleft()
        uses, homes, now = self.uses, self.homes, self.position
        rivals = [x for x in self.registers if x not in needed]
        if self.frameless:
            rivals = [x for x in rivals if not self._needs_store(x)] or rivals
        # A value with no home costs a store as well, so it must be twice as far away.
        _, victim = max(((uses[x][-1] - now) << (x in homes), x) for x in rivals)
        if self._needs_store(victim):
            homes[victim] = self._slot()
            self._emit(ops.STORE, homes[victim], self.registers[victim])
        return self.registers.pop(victim)

    def _needs_store(self, node: Node) -> bool:
        return node not in self.homes and self.program.nodes[node] != ZERO

    def _used(self, nodes: Collection[Node], kept: Location | None = None) -> None:
        for node in nodes:
            self.uses[node].pop()
            if self.uses[node] and self.program.nodes[node] != ZERO:
                continue
            if (register := self.registers.pop(node, None)) not in (None, kept):
                self.free.append(register or 0)
            owner = self.program.source(node)
            (others := self.parked.get(owner, set())).discard(node)
            if not others and (home := self.homes.get(owner)) and home.parameter == self.spill:
                self.last_read.append(home)

    def _emit(self, op: ops.LimbOp, result: Location, *operands: Location) -> None:
        self.body.append(VectorInstruction(op, result, operands, 0, self.note))
