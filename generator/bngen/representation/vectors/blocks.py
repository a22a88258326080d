"""Cuts a vector program into blocks, each of which one kernel will compute.

A hot routine may be one block. Otherwise each operation of its formula is a block,
and equal blocks share a kernel, so that code stays small for any number of limbs.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, takewhile

from bngen.representation.vectors.program import (
    Invert,
    Linear,
    Pick,
    Products,
    Reduce,
    Statement,
    Term,
    Value,
    VectorProgram,
    term,
)

Block = list[Statement]

_PAIRS_A_CALL = 2
_MOST_OPERANDS = 5


def one_block(program: VectorProgram) -> Block:
    return _with_addends(program, program.body, Counter(program.uses()))


def shared_blocks(program: VectorProgram) -> list[Block]:
    blocks = [list(block) for _, block in groupby(program.body, lambda x: x.group)]
    blocks = [part for block in blocks for part in _with_picks_apart(program, block)]
    blocks = [part for block in blocks for part in _connected_parts(block)]
    if program.limbs.has_long_products:
        blocks = [part for block in blocks for part in _one_product_each(block)]
    blocks = _merged(program, blocks)
    uses = Counter(program.outputs.values())
    uses.update(x for block in blocks for it in block for x in set(it.step.operands))
    return [_with_addends(program, block, uses) for block in blocks]


def _is_dear(block: Block) -> bool:
    return any(isinstance(x.step, Invert | Products | Reduce) for x in block)


def _with_addends(program: VectorProgram, block: Block, uses: Counter[Value]) -> Block:
    """Where products are only added to something, their columns start from it and not from 0."""
    block = list(block)
    for result, step, group in list(block):
        made = {x.result: x for x in block if isinstance(x.step, Products)}
        terms = step.terms if isinstance(step, Linear) else ()
        last = max((x for x in terms if x.source.first in made), default=None, key=_source)
        if not (isinstance(step, Linear) and last and last == term(1, _source(last))):
            continue
        products, others = made[_source(last)], tuple(x for x in terms if x is not last)
        assert isinstance(products.step, Products)
        is_free = uses[products.result] == 1 and products.step.addend is None
        if is_free and products.result not in Linear(others).operands:
            start, at = program.new_value(wide=True), block.index(Statement(result, step, group))
            alike = list(takewhile(partial(_is_sum_of, Linear(others)), block[at + 1 :]))
            block[at : at + 1 + len(alike)] = [
                *alike,  # or their terms would wait in registers for the whole product
                Statement(start, Linear(others, step.offset), group),
                Statement(result, Products(products.step.pairs, start), group),
            ]
            block.remove(products)
    return block


def _is_sum_of(other: Linear, x: Statement) -> bool:
    return isinstance(x.step, Linear) and set(x.step.operands) == set(other.operands)


def _source(x: Term) -> Value:
    return x.source.first


def _with_picks_apart(program: VectorProgram, block: Block) -> Iterator[Block]:
    """Factors are permuted by kernels of their own, so that all products can share a few."""
    for is_products, run in groupby(block, lambda x: isinstance(x.step, Products) and _picks(x)):
        if not is_products:
            yield list(run)
            continue
        for result, step, group in run:
            assert isinstance(step, Products)
            total = None
            for start in range(0, len(step.pairs), _PAIRS_A_CALL):
                pairs = step.pairs[start : start + _PAIRS_A_CALL]
                moved = dict.fromkeys(x for pair in pairs for x in pair if x.lanes)
                copies = {x: program.new_value(wide=False) for x in moved}
                if copies:
                    yield [Statement(y, Linear((Term((1,), x),)), group) for x, y in copies.items()]
                whole = {x: Pick.whole(y) for x, y in copies.items()}
                chunk = Products(tuple((whole.get(a, a), whole.get(b, b)) for a, b in pairs), total)
                is_last = start + _PAIRS_A_CALL >= len(step.pairs)
                total = result if is_last else program.new_value(wide=True)
                yield [Statement(total, chunk, group)]


def _picks(statement: Statement) -> bool:
    pairs = statement.step.pairs if isinstance(statement.step, Products) else ()
    return len(pairs) > 1 or any(x.lanes for pair in pairs for x in pair)


def _connected_parts(block: Block) -> Iterator[Block]:
    """The two halves of an operation in Fp2 are often apart, and alike."""
    parts: dict[Value, list[Value]] = {}
    for result, step, _ in block:
        joined = [result, *{y for x in step.operands for y in parts.get(x, ())}]
        parts |= dict.fromkeys(joined, joined)
    for last in sorted({part[0] for part in parts.values()}):
        yield [x for x in block if parts[x.result][0] == last]


def _one_product_each(block: Block) -> Iterator[Block]:
    def own(x: Statement) -> Value | None:
        return x.result if isinstance(x.step, Products | Reduce) else None

    return (list(run) for _, run in groupby(block, own))


def _merged(program: VectorProgram, blocks: Sequence[Block]) -> list[Block]:
    """A block of sums joins the only one that reads it, so that its results stay in registers.

    Products and reductions stay apart, which keeps their kernels few. No sum waits past one of
    them either, since its operands would wait too, on the stack.
    """
    readers: dict[Value, set[int]] = {x: {-1} for x in program.outputs.values()}
    for number, block in enumerate(blocks):
        for x in (x for it in block for x in it.step.operands):
            readers.setdefault(x, set()).add(number)
    merged = [list(block) for block in blocks]
    for number, block in enumerate(merged):
        made = {x.result for x in block}
        only, *others = sorted(set().union(*(readers[x] for x in made)) - {number})
        if others or only < 0 or any(map(_is_dear, merged[number : only + 1])):
            continue
        both = block + merged[only]
        operands = {x for it in both for x in it.step.operands} - {x.result for x in both}
        if len(operands) <= _MOST_OPERANDS:
            merged[number], merged[only] = [], both
            for x in (x for it in block for x in it.step.operands):
                readers[x] = readers[x] - {number} | {only}
    return [block for block in merged if block]
