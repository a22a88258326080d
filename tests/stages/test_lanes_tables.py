"""Tables of lanes as users write them: wrong ones, and changes to the built-in ones."""

import pytest

from bngen.curve import load_curve, load_field
from bngen.driver.library import render_library
from bngen.errors import InputError
from bngen.machine.targets import load_target
from bngen.request import Request

FEATURES = 'cpu_features = ["bmi2", "adx", "avx512f", "avx512dq", "avx512ifma"]\n'


def written(tmp_path, parent, text):
    (path := tmp_path / "mine.toml").write_text(
        f'format = 1\nname = "mine"\nextends = "{parent}"\n{text}\n'
    )
    return str(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[lanes]\nlimb_bits = 31", "a widening one 24 to 29"),
        ("[lanes]\nnarrowest_limb_bits = 8", "narrowest_limb_bits"),
        ("[lanes]\nlimb_bit = 26", "did you mean 'limb_bits'"),
        ('[lanes]\nmultiplier = "split"\nlimb_bits = 52', 'add one with op = "mul_add_low"'),
        ('cpu_features = ["bmi2", "adx"]', "this must have avx2"),
        ('[lanes.abi]\nscratch = ["rax", "RDI"]', "lanes.abi: 'rdi' appears twice"),
        ('[lanes.syntax]\nmemory = "(%{base})"', "lanes.syntax.memory: it must name {offset}"),
        ('[lanes.syntax]\nleave = ""', "lanes.syntax.leave: this must return"),
        ("[lanes.insn]\nsll = false", 'add one with op = "shift_left"'),
        ('[lanes.insn]\nx = { op = "subb", asm = "" }', "did you mean 'sub'"),
        ('[lanes.insn]\nx = { op = "add", asm = "{a} {b} {r}" }', 'two have op = "add"'),
        ('[lanes.insn]\nadd = { op = "add", asm = "{a} {r}" }', "add.asm: it must name {b}"),
        ('[lanes.insn]\nadd = { op = "add", asm = "{a} {b} {r}", tied = "c" }', "add.tied: 'c'"),
        ("[lanes.use]\narrays = true", 'add one with op = "permute"'),
        ("[lanes.use]\nbatched = { g1 = 5 }", "batched.g1: a vector holds only 4"),
    ],
)
def test_a_wrong_table(tmp_path, text, cause):
    with pytest.raises(InputError) as error:
        load_target(written(tmp_path, "x86-64-avx2", text))
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("text", "prime_bits", "limb_bits"),
    [
        ("", 254, 29),
        ("", 381, 28),
        ("", 158, 27),
        ("", 31, 26),
        ("", 1024, 28),
        ("[lanes]\nlimb_bits = 28\nnarrowest_limb_bits = 28", 254, 28),
        ("[lanes]\nlimb_bits = 28", 254, 26),
        ("[lanes]\nlimb_bits = 24", 254, 24),
    ],
)
def test_limbs_narrow_while_they_stay_as_few(tmp_path, text, prime_bits, limb_bits):
    target = load_target(written(tmp_path, "x86-64-avx2", text))
    assert target.for_modulus(2**prime_bits - 1).lanes.limb_bits == limb_bits


def test_false_takes_an_inherited_job_away(tmp_path):
    target = load_target(written(tmp_path, "x86-64-avx2", "[lanes.use]\nbatched = { g2 = false }"))
    assert set(target.lanes.use.batched) == {"pairings", "g1"}


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        (
            '[lanes]\nmultiplier = "widening"\nlimb_bits = 29\n[lanes.insn]\n'
            'mul = { op = "mul", asm = "vpmuludq {b}, {a}, {r}" }',
            "vpmuludq",
            "vpmadd52",
        ),
        ('[lanes.syntax]\nbroadcast = ""\n[lanes.use]\npacked = []', "vpmadd52", "1to8"),
    ],
)
def test_a_changed_table(tmp_path, text, wanted, unwanted):
    target = written(tmp_path, "x86-64-ifma", text)
    kernels = render_library(Request(load_field("f", "2^127-1"), "f", (target,))).files
    assert wanted in kernels["f_mine_limbs.S"] and unwanted not in kernels["f_mine_limbs.S"]


def test_the_key_vectors_stands_for_the_table_of_ifma(tmp_path):
    text = f'{FEATURES}vectors = "avx512ifma"'
    assert (
        load_target(written(tmp_path, "x86-64-adx", text)).lanes == load_target("x86-64-ifma").lanes
    )
    assert load_target(written(tmp_path, "c64", f'architecture = "x86-64"\n{text}')).lanes is None


def test_a_library_for_size_has_only_the_vectors_of_ifma():
    library = render_library(Request(load_field("f", "3"), "f", optimize="size"))
    assert [target.name for target in library.targets if target.lanes] == ["x86-64-ifma"]


def test_a_curve_that_fits_no_limbs_runs_on_words(monkeypatch):
    monkeypatch.setattr("bngen.driver.vectors.plan_vectors", lambda *_: None)
    files = render_library(Request(load_curve("toy", u="1"), "toy", ("x86-64-ifma",))).files
    assert "toy_x86_64_ifma_packed.c" not in files
    assert "_PACKED_PAIRINGS" not in files["toy_x86_64_ifma_vectors.h"]


@pytest.mark.parametrize(("modulus", "fits"), [("2^832 - 143", True), ("2^1024 - 105", False)])
def test_arrays_stay_on_words_where_a_column_could_overflow(modulus, fits):
    """36 limbs of 29 bits make a column of 72 products, each near 2^58."""
    files = render_library(Request(load_field("f", modulus), "f", ("x86-64-avx512",))).files
    assert ("fp_mul_array" in files["f_x86_64_avx512_limbs.S"]) == fits
