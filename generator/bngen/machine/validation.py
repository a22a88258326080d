"""Checks that a target's description is whole and agrees with itself."""

import re
from collections.abc import Collection, Iterable, Iterator
from string import Formatter

from bngen.errors import suggestion
from bngen.kernels import operations as ops
from bngen.kernels.limb_operations import LIMB_OPERATIONS, SPLIT_BITS, STORE, TRANSFERS
from bngen.machine.description import (
    FIELD_OPERATIONS,
    Abi,
    Insn,
    Registers,
    Syntax,
    Target,
)
from bngen.machine.vector_unit import WIDENING_LIMB_BITS, LaneInsn, LaneUse, VectorUnit
from bngen.tomlfile import quoted

# Each entry lists operations of which one will do.
_ALWAYS_NEEDED = (
    *("move", "store", "address", "repeat", "call", "mul_low", "mul_wide|mac|mul_high|low_half"),
    *("and", "or", "shift_left", "shift_right", "sign_mask", "select_borrow|select_mask|xor"),
)
_NEEDED_WITH_FLAGS = (
    *("add", "add_carry", "sub", "sub_borrow", "save_borrow", "restore_borrow"),
    *("save_carry|save_no_carry", "restore_carry|restore_no_carry"),
)
_NEEDED_WITHOUT_FLAGS = ("add_low", "sub_low", "less_than")
_FEWEST_REGISTERS = 7
_LARGEST_FRAME = 32_000
_SYNTAX_FIELDS = {
    "register": ["name"],
    "immediate": ["value"],
    "memory": ["base", "offset"],
    "constant": ["symbol", "offset"],
    "save": ["register", "registers", "offset"],
    "restore": ["register", "registers", "offset"],
    "save_pair": ["register", "second", "offset"],
    "restore_pair": ["register", "second", "offset"],
    "restore_and_leave": ["registers"],
    "allocate": ["bytes"],
    "release": ["bytes"],
    "probe": ["offset"],
    "read_link": ["register"],
    "write_link": ["register"],
    "set_table_base": ["label"],
}
_NOTE_FIELDS = {
    **{key: _SYNTAX_FIELDS[key] for key in ("save_pair", "restore_pair", "allocate", "release")},
    **dict.fromkeys(("save", "restore"), _SYNTAX_FIELDS["save"]),
    "signed_return": ["registers"],
}
_LANES_ALWAYS_NEED = (
    *("load", "store", "move", "zero"),
    *("add", "sub", "and", "shift_left", "shift_right"),
)
_LANE_SYNTAX_FIELDS = {
    "register": ["name"],
    "pointer": ["name"],
    "immediate": ["value"],
    "memory": ["base", "offset"],
    "broadcast": ["memory"],
    "load_pointer": ["r", "a"],
    "table_address": ["r", "symbol"],
}
_SPLIT_LIMB_BITS = (SPLIT_BITS,)
_PACKED_LANES = 8


def first_problem(target: Target) -> str | None:
    """A key, and what is wrong with it."""
    if target.sets_mxcsr and (target.architecture, target.word_bits) != ("x86-64", 64):
        return f'doubles: "{target.doubles}" needs architecture = "x86-64" and word_bits = 64'
    if target.vectors and (
        (target.architecture, target.word_bits) != ("x86-64", 64) or target.doubles
    ):
        return 'vectors: this needs architecture = "x86-64", word_bits = 64 and no doubles'
    if target.lanes and (problem := next(_lane_problems(target, target.lanes), None)):
        return problem
    if target.unsaturated and (
        (target.language, target.word_bits) != ("c", 32) or target.doubles or target.has_coprocessor
    ):
        return (
            'unsaturated: this needs language = "c", word_bits = 32, and no doubles or coprocessor'
        )
    has_conventions = target.registers or target.abi
    if has_conventions and sum(abi.condition is None for abi in target.abi.values()) != 1:
        return "abi: exactly one convention must have no condition"
    if target.has_coprocessor:
        return next(_coprocessor_problems(target), None)
    if target.language == "c":
        return None
    if target.doubles:
        return 'doubles: this needs language = "c"'
    if target.registers is None or target.syntax is None or target.architecture is None:
        return "an assembly target needs architecture, [registers] and [syntax]"
    return next(_problems(target, target.registers, target.syntax), None)


def _lane_problems(target: Target, unit: VectorUnit) -> Iterator[str]:
    if target.doubles or not target.architecture:
        yield "lanes: this needs architecture, and no doubles"
    if target.word_bits != 64 and unit.use != LaneUse(batched=unit.use.batched):
        yield "lanes.use: anything but batched needs word_bits = 64"
    if not set(unit.cpu_features) <= set(target.cpu_features):
        yield f"cpu_features: with these vectors, this must have {', '.join(unit.cpu_features)}"
    splits, abi, use = unit.multiplier == "split", unit.abi, unit.use
    if unit.limb_bits not in (_SPLIT_LIMB_BITS if splits else WIDENING_LIMB_BITS):
        yield "lanes.limb_bits: a split multiplier takes 52, and a widening one 24 to 29"
    yield from _repeats("lanes.registers", [name.lower() for name in unit.registers])
    pointers = [*abi.arguments, *abi.scratch, abi.stack]
    yield from _repeats("lanes.abi", [name.lower() for name in pointers])
    named = [*pointers, *unit.registers]
    if abi.locals and named != [*map(str, range(len(named)))]:
        yield "lanes.abi.locals: number the arguments, scratch, stack and registers in turn from 0"
    spellings = unit.syntax.model_dump(by_alias=True)
    for key, fields in _LANE_SYNTAX_FIELDS.items():
        yield from _text_problems(f"lanes.syntax.{key}", spellings[key] or "", fields)
        if spellings[key] or key != "broadcast":
            yield from _unnamed(f"lanes.syntax.{key}", spellings[key], fields)
    if not unit.syntax.leave.strip():
        yield "lanes.syntax.leave: this must return from the kernel"
    for name, insn in unit.insn.items():
        yield from (f"lanes.insn.{name}.{problem}" for problem in _lane_insn_problems(insn))
    if twice := _first_repeat([insn.op for insn in unit.insn.values()]):
        yield f'lanes.insn: two have op = "{twice}"; keep one'
    needed = [*_LANES_ALWAYS_NEED, *(("mul_add_low", "mul_add_high") if splits else ("mul",))]
    needed += ["broadcast"] * bool(unit.syntax.broadcast or use.packed)
    needed += ["permute", "permute_two"] * bool(use.packed or use.arrays or use.scalars or use.msm)
    needed += ["shift_left_each"] * bool(use.packed)
    for op in (op for op in needed if op not in unit.by_operation):
        yield f'lanes.insn: add one with op = "{op}"'
    if use.packed and (unit.count < _PACKED_LANES or not unit.syntax.broadcast):
        yield f"lanes.use.packed: this needs count = {_PACKED_LANES} and syntax.broadcast"
    for key, counts in (("batched", use.batched), ("beside_rns", use.beside_rns)):
        for job in (job for job, fewest in counts.items() if fewest > unit.count):
            yield f"lanes.use.{key}.{job}: a vector holds only {unit.count}"


def _lane_insn_problems(insn: LaneInsn) -> Iterator[str]:
    op = LIMB_OPERATIONS.get(insn.op)
    if op is None:
        yield f"op: unknown operation {insn.op!r}{suggestion(insn.op, LIMB_OPERATIONS)}"
        return
    result = "to" if op is STORE else "r"
    yield from _text_problems("asm", insn.asm, [result, *op.operands])
    vectors = [] if op in TRANSFERS else [name for name in op.operands if name != "count"]
    yield from _strangers("tied", filter(None, [insn.tied]), vectors)
    yield from _strangers("memory", filter(None, [insn.memory]), vectors)
    if insn.tied and insn.tied == insn.memory:
        yield "memory: a tied operand is in the result's register"
    yield from _unnamed("asm", insn.asm, [x for x in (result, *op.operands) if x != insn.tied])


def _unnamed(key: str, text: str, fields: Iterable[str]) -> Iterator[str]:
    yield from (f"{key}: it must name {{{name}}}" for name in fields if f"{{{name}}}" not in text)


def _coprocessor_problems(target: Target) -> Iterator[str]:
    if target.language != "c" or target.doubles or target.lanes or not target.architecture:
        yield 'insn: field instructions need language = "c", architecture, and only words'
    for name, insn in target.insn.items():
        yield from _strangers(f"insn.{name}.op", [insn.op], FIELD_OPERATIONS)
        fields = FIELD_OPERATIONS.get(insn.op, ())
        yield from _text_problems(f"insn.{name}.asm", insn.asm, fields)
        yield from _strangers(
            f"insn.{name}.memory", insn.memory, [x for x in fields if x != "words"]
        )
        for key in sorted(insn.model_fields_set - {"op", "asm", "memory"}):
            yield f"insn.{name}.{key}: a field instruction has only op, asm and memory"
    for op in (op for op in FIELD_OPERATIONS if op not in target.by_operation):
        yield f'insn: add one with op = "{op}"'


def _problems(target: Target, registers: Registers, syntax: Syntax) -> Iterator[str]:
    yield from _repeats("registers", [*registers.general, registers.stack, *registers.flags])
    yield from _two_spellings(registers)
    yield from _special_register_problems(target, registers, syntax)
    for name, abi in target.abi.items():
        yield from _repeats(f"abi.{name}.arguments", abi.arguments)
        yield from _strangers(f"abi.{name}.arguments", abi.arguments, registers.bases)
        known = [*registers.general, *registers.reserved]
        yield from _strangers(f"abi.{name}.preserved", abi.preserved, known)
        yield from (f"abi.{name}.{x}" for x in _frame_problems(target, abi, registers, syntax))
    spellings = syntax.model_dump(by_alias=True)
    for key, fields in _SYNTAX_FIELDS.items():
        yield from _text_problems(f"syntax.{key}", spellings[key] or "", fields)
    for key, fields in _NOTE_FIELDS.items():
        yield from _text_problems(f"frames.{key}", getattr(target.frames, key), fields)
    for name, insn in target.insn.items():
        yield from (f"insn.{name}.{problem}" for problem in _insn_problems(insn, registers))
    needed = [*_ALWAYS_NEEDED, *(_NEEDED_WITH_FLAGS if registers.flags else _NEEDED_WITHOUT_FLAGS)]
    needed += ["table_address"] * (syntax.constant is None and not target.moves_any_constant)
    for choices in (entry.split("|") for entry in needed):
        if target.by_operation.keys().isdisjoint(choices):
            yield "insn: add one with op = " + " or ".join(f'"{name}"' for name in choices)
    if target.capabilities.multiplies_halves and not registers.flags:
        yield 'insn: with no flags, add one with op = "mul_high"'
    can_split = _keeps_flags(target, ops.XOR)
    can_accumulate = _keeps_flags(target, ops.MUL_ADD) and _keeps_flags(target, ops.MUL_WIDE)
    for key, shape in (("tuning", target.tuning), ("tuning.size", target.tuning.size)):
        if shape and "karatsuba_words" in shape.model_fields_set and not can_split:
            yield f'{key}.karatsuba_words: add an instruction with op = "xor" that keeps the flags'
        if shape and shape.product_scanning and not registers.flags:
            yield f"{key}.product_scanning: this needs a carry flag"
        if shape and shape.accumulate and not can_accumulate:
            yield f'{key}.accumulate: add "mul_add" and "mul_wide" instructions that keep the flags'
    if len(registers.bases) < _FEWEST_REGISTERS:
        yield f"registers.general: kernels need at least {_FEWEST_REGISTERS} registers"


def _special_register_problems(
    target: Target, registers: Registers, syntax: Syntax
) -> Iterator[str]:
    yield from _strangers("registers.no_base", registers.no_base, registers.general)
    yield from _repeats("registers.no_base", registers.no_base)
    others = {x.lower() for x in (*_register_names(registers), *registers.flags)}
    for name in (x for x in registers.scratch if x.lower() in others):
        yield f"registers.scratch: {name!r} has another use; a scratch register can have none"
    base = registers.table_base
    yield from _strangers("registers.table_base", filter(None, [base]), registers.reserved)
    if base and base in (*registers.general, registers.stack, registers.link):
        yield f"registers.table_base: {base!r} has another use; the base of tables can have none"
    if syntax.set_table_base and not base:
        yield "syntax.set_table_base: name the register that it sets, as registers.table_base"
    if (syntax.read_link is None) != (syntax.write_link is None):
        yield "syntax: give both read_link and write_link, or neither"
    if syntax.read_link is None or syntax.write_link is None:
        return
    yield from _unnamed("syntax.read_link", syntax.read_link, ["register"])
    yield from _unnamed("syntax.write_link", syntax.write_link, ["register"])
    if registers.link in (None, *registers.general):
        yield "syntax.read_link: this needs a registers.link that is not in registers.general"
    if registers.link == registers.stack:
        yield "syntax.read_link: this needs a registers.link that is not registers.stack"
    if not syntax.saves_in_slots:
        yield "syntax.read_link: this needs a syntax.save that stores at an {offset}"
    if target.link_carrier is None:
        yield "syntax.read_link: every general register is an argument or preserved; it needs one"


def _frame_problems(
    target: Target, abi: Abi, registers: Registers, syntax: Syntax
) -> Iterator[str]:
    step, first = target.word_bits // 8, abi.first_stack_argument
    for key in ("first_stack_argument", "header_bytes", "link_slot"):
        if (getattr(abi, key) or 0) % step:
            yield f"{key}: this must be a multiple of {step}, the size of a word"
    if first is None and abi.register_arguments:
        yield "register_arguments: this needs first_stack_argument"
    if first is not None and first < (least := abi.header_bytes + step * (not registers.link)):
        yield f"first_stack_argument: the first {least} bytes hold the return address or the header"
    loads = (x for x in target.by_operation.get(ops.MOVE.name, []) if x.memory)
    if first is not None and not any(x.reaches(registers.stack, _LARGEST_FRAME) for x in loads):
        yield f'first_stack_argument: add an op = "move" that reaches {_LARGEST_FRAME:,} bytes'
    if abi.header_bytes != target.main_abi.header_bytes:
        yield "header_bytes: all conventions must have the same"
    if abi.header_bytes and not (syntax.saves_in_slots and registers.link):
        yield "header_bytes: this needs registers.link, and a syntax.save with an {offset}"
    if abi.header_bytes and (most := syntax.largest_step):
        # Each step starts a frame, and the first holds the saved registers.
        least = abi.header_bytes + step * (len(abi.preserved) + 1)
        if most % abi.stack_alignment or most < least:
            yield (
                "header_bytes: this needs a syntax.largest_step that is a multiple of "
                f"stack_alignment, and at least {least}"
            )
    if abi.link_slot is not None and abi.link_slot + step > abi.header_bytes:
        yield "link_slot: this must lie within header_bytes"


def _two_spellings(registers: Registers) -> Iterator[str]:
    """An assembler may take LR for lr, where the allocator would see two registers."""
    spellings: dict[str, str] = {}
    for name in _register_names(registers):
        if (first := spellings.setdefault(name.lower(), name)) != name:
            yield f"registers: {first!r} and {name!r} differ only in case; use one spelling"


def _register_names(registers: Registers) -> list[str]:
    special = filter(None, [registers.stack, registers.link, registers.zero])
    return [*registers.general, *registers.reserved, *special]


def _keeps_flags(target: Target, op: ops.WordOp) -> bool:
    return any(map(target.keeps_flags, target.by_operation.get(op.name, [])))


def _insn_problems(insn: Insn, registers: Registers) -> Iterator[str]:
    op = ops.OPERATIONS.get(insn.op)
    if op is None:
        yield f"op: unknown operation {insn.op!r}{suggestion(insn.op, ops.OPERATIONS)}"
        return
    results, operands = (
        [name for name in names if not name.startswith("carry")]
        for names in (op.results, op.operands)
    )
    label = ["label"] * (op in (ops.REPEAT, ops.CALL))
    parts = [f"{name}.{part}" for name in operands for part in ("base", "offset", "value")]
    parts += ["spare"] + ["registers"] * (op in (ops.LOAD_LIST, ops.STORE_LIST))
    yield from _text_problems("asm", insn.asm, [*results, *operands, *label], parts)
    yield from _strangers("tied", insn.tied, results)
    yield from _strangers("tied", insn.tied.values(), operands)
    yield from _repeats("tied", list(insn.tied.values()))
    yield from _strangers("fixed", insn.fixed, [*results, *operands])
    yield from _strangers("fixed", insn.fixed.values(), registers.bases)
    if twice := _first_repeat([r for name, r in insn.fixed.items() if name not in insn.tied]):
        yield f"fixed: two fields are in {twice!r}; tie a result that replaces an operand"
    yield from _strangers("memory", insn.memory, operands)
    yield from _strangers("immediate", insn.immediate, operands)
    yield from _strangers("only_immediate", insn.only_immediate, insn.immediate)
    for name in insn.only_immediate:
        least, most = insn.immediate[name]
        if (
            not op.meaning
            or op is ops.MOVE
            or name in (*insn.memory, *insn.fixed, *insn.tied.values())
        ):
            yield f"only_immediate: {name!r} must be an operand of arithmetic, with no other place"
        if least != most and not re.search(rf"\{{{name}[.}}]", insn.asm):
            yield f"asm: it must name {{{name}}}, which may have several values"
    yield from _strangers("clobbers", insn.clobbers, [*registers.flags, *registers.scratch])
    words = re.findall(r"\w+", re.sub(r"\{[\w.]+\}", "", insn.asm).lower())
    for name in (x for x in registers.scratch if x not in insn.clobbers):
        if name.lstrip("$%").lower() in words:
            yield f"clobbers: add {name!r}, which its text names"
    if insn.base in registers.no_base:
        yield f"base: {insn.base!r} is in registers.no_base"
    yield from _strangers("base", filter(None, [insn.base]), _register_names(registers))
    if insn.carry and registers.flags:
        yield from _strangers("carry", [insn.carry], registers.flags)
    has_carry = len(results) + len(operands) < len(op.results) + len(op.operands)
    if insn.carry not in (registers.flags if has_carry else [None]):
        yield f"carry: name one of registers.flags if, and only if, '{op.name}' has a carry"


def _text_problems(
    key: str, text: str, fields: Collection[str], also: Collection[str] = ()
) -> Iterator[str]:
    try:
        parts = [part[1:] for part in Formatter().parse(text) if part[1] is not None]
    except ValueError as error:
        yield f"{key}: {error}; write a literal brace twice"
        return
    yield from _strangers(key, [name or "" for name, _, _ in parts if name not in also], fields)
    if any(form or conversion for _, form, conversion in parts):
        yield f"{key}: a field takes no format, only its name"


def _strangers(key: str, given: Iterable[str], allowed: Collection[str]) -> Iterator[str]:
    for name in given:
        if name in allowed:
            continue
        if twin := next((known for known in allowed if known.lower() == name.lower()), None):
            yield f"{key}: {quoted(name)} is not {twin!r}; letter case counts here"
        yield f"{key}: {quoted(name)} is not one of {', '.join(allowed) or 'none'}"


def _first_repeat(names: list[str]) -> str | None:
    return next((name for name in names if names.count(name) > 1), None)


def _repeats(key: str, names: list[str]) -> Iterator[str]:
    if twice := _first_repeat(names):
        yield f"{key}: {twice!r} appears twice"
