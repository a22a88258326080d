"""The header's bounds on the stack, against each function's high-water mark."""

import json
import re

import pytest

from bngen.stack.depth import Depths
from bngen.stack.functions import Unit
from bngen.stack.preprocessor import Preprocessor
from stack_marks import marks, marks_under_bochs, stated
from support import TWO_WORD_CURVE, bngen_here, clang, wider

# Their deepest paths need more items than the program has, or are those of a checked namesake.
NOT_AT_THEIR_DEEPEST = re.compile(r".*(msm_|_msm|kzg_|ntt|bit_reverse|_unchecked|keygen).*")
SMALL = " ".join(TWO_WORD_CURVE[1:])


def check(measured, is_tight=True):
    assert not {name: x for name, x in measured.items() if x[0] > x[1]}
    loose = {name: x for name, x in measured.items() if x[1] > 1.3 * x[0] + 2560}
    assert not is_tight or not {x: loose[x] for x in loose if not NOT_AT_THEIR_DEEPEST.match(x)}


@pytest.mark.parametrize(
    ("options", "core", "compiler", "level"),
    [
        (f"{SMALL} --target cortex-m33 --optimize size", "cortex-m33", "gcc", "-Os"),
        wider("bn254n --target cortex-m33 --optimize size", "cortex-m33", "clang", "-Os"),
        wider("bn254n --target cortex-m33", "cortex-m33", "clang", "-O2"),
        wider("bls12_381 --target cortex-m33", "cortex-m33", "gcc", "-O2"),
        wider("bls12_381 --target cortex-m4 --optimize size", "cortex-m4", "clang", "-O2"),
        wider(f"{SMALL} --target cortex-m7", "cortex-m7", "gcc", "-O2"),
        wider(f"{SMALL} --target cortex-m55", "cortex-m55", "clang", "-O2"),
        wider("bn158 --target cortex-m0plus", "cortex-m0plus", "gcc", "-Os"),
        wider("bn190 --target c32", "cortex-m33", "gcc", "-O2"),
        wider("bls12_381 --target c32 --optimize size", "cortex-m3", "clang", "-Os"),
    ],
)
def test_on_a_microcontroller(library, tmp_path, options, core, compiler, level):
    directory = library("generate", *options.split())
    count = 25 if "c32" in options and "size" not in options else 9
    check(marks(directory, tmp_path, compiler, level, core, count=count))


@pytest.mark.parametrize(
    ("options", "compiler", "level"),
    [
        wider(f"{SMALL} --target c64", "clang", "-Os"),
        wider("bn638 --target c64", "gcc", "-O2"),
        wider("bn446 --target c32", "clang", "-O2"),
        wider("bls12_377 --target c64", "gcc", "-Os"),
        wider("alt_bn128 --target x86-64", "gcc", "-O2"),
        wider("bn254n --target float-c", "gcc", "-O2"),
        wider("dclxvi --target float-sse2", "clang", "-O2"),
    ],
)
def test_on_this_machine(library, x86_64, tmp_path, options, compiler, level):
    check(marks(library("generate", *options.split()), tmp_path, compiler, level, count=33))


@pytest.mark.wider
@pytest.mark.parametrize(
    ("options", "platform"),
    [
        ("bls12_381 --target c32", "x86"),
        ("bn158 --target x86", "x86"),
        ("bn158 --target ppc64le", "ppc64le"),
    ],
)
def test_on_another_linux(library, tmp_path, options, platform):
    directory = library("generate", *options.split())
    measured = marks(directory, tmp_path, "gcc", "-O2", platform, count=33)
    check(measured, is_tight="c32" not in options)


@pytest.mark.wider
@pytest.mark.parametrize(
    ("curve", "compiler", "level", "macro"),
    [
        ("alt_bn128", "gcc", "-O2", None),
        ("alt_bn128", "clang", "-Os", "NO_VECTORS"),
        ("bls12_381", "clang", "-O2", "LARGE_STACKS"),
    ],
)
def test_the_default_library(library, x86_64, tmp_path, curve, compiler, level, macro):
    """The processor picks a target, and the bound is that of the deepest that it might pick."""
    flags = [f"-D{curve.upper()}_{macro}"] * bool(macro)
    measured = marks(library("generate", curve), tmp_path, compiler, level, flags=flags, count=33)
    check(measured, is_tight=macro == "NO_VECTORS")


@pytest.mark.wider
@pytest.mark.parametrize(
    ("curve", "compiler", "level", "macros"),
    [
        ("alt_bn128", "gcc", "-O2", "TARGET_X86_64_IFMA"),
        ("alt_bn128", "clang", "-Os", "TARGET_X86_64_AVX512"),
        ("alt_bn128", "gcc", "-O2", "TARGET_X86_64_AVX512 LARGE_STACKS"),
        ("bls12_381", "gcc", "-O2", "TARGET_X86_64_IFMA"),
        ("bls12_381", "clang", "-O2", "TARGET_X86_64_AVX512 LARGE_STACKS"),
    ],
)
def test_avx512_whatever_this_processor_has(
    library, x86_64, tmp_path, curve, compiler, level, macros
):
    flags = [f"-D{curve.upper()}_{macro}" for macro in macros.split()]
    directory = library("generate", curve)
    measured = marks_under_bochs(directory, tmp_path, compiler, level, flags, count=33)
    check(measured, is_tight=False)
    # The words would take under a third of the bound, so the target's vectors ran.
    assert 2 * measured["pairing_batch"][0] > measured["pairing_batch"][1]


@pytest.mark.wider
@pytest.mark.parametrize(
    ("target", "triple"),
    [
        ("aarch64", "aarch64-linux-gnu"),
        ("riscv32", "riscv32"),
        ("riscv64", "riscv64"),
        ("armv7-a", "armv7a-linux-gnueabihf"),
    ],
)
def test_against_bngen_bench(library, target, triple):
    directory = library(*TWO_WORD_CURVE, "--target", target)
    bounds = stated(directory, clang(), f"--target={triple}", "-ffreestanding")
    names = "fp_inv", "g2_mul", "hash_to_g2", "pairing", "bls_g2_verify"
    done = bngen_here("bench", directory, "--json", *(f"--only={name}" for name in names))
    rows = json.loads(done.stdout)["emulated"][0]["functions"]
    measured = {name: (row["stack"], bounds[name]) for name, row in rows.items()}
    assert measured.keys() == set(names)
    check(measured)


@pytest.mark.parametrize(
    ("options", "name", "most"),
    [
        ("bn254n --optimize size", "pairing", 3000),
        wider("bls12_381", "bls_g2_verify", 8000),
        wider("bls12_381 --optimize size", "bls_g2_verify", 8000),
    ],
)
def test_the_cortex_m33s_figures(library, options, name, most):
    directory = library("generate", *options.split(), "--target", "cortex-m33")
    done = bngen_here("bench", directory, "--json", "--only", name, "--no-hot-in-ram")
    assert json.loads(done.stdout)["emulated"][0]["functions"][name]["stack"] <= most


def test_the_header_picks_the_figures_of_the_build(library):
    directory = library("generate", "alt_bn128")

    def pairing(triple, *macros):
        flags = (f"-DALT_BN128_{macro}" for macro in macros)
        bounds = stated(directory, clang(), f"--target={triple}", "-ffreestanding", *flags)
        assert bounds["most"] == max(bounds.values())
        return bounds["pairing_check"]

    on_words, on_vectors = pairing("x86_64", "NO_VECTORS"), pairing("x86_64")
    assert pairing("thumbv7m") < on_words < on_vectors < pairing("x86_64", "LARGE_STACKS")
    assert pairing("aarch64") == on_words == pairing("x86_64", "TARGET_C64")


@pytest.mark.parametrize("prefix", ["ecstatic", "static_f", "noinline_f", "const_f", "sizeof_f"])
def test_a_prefix_may_hold_a_word_of_c(library, prefix):
    def bounds(prefix):
        options = "--modulus=2^127-1", "--target=c64", f"--prefix={prefix}"
        header = (library("field", "f", *options) / f"{prefix}.h").read_text()
        return re.findall(r"_STACK_(\w+) (\d+)$", header, re.M)

    assert bounds(prefix) == bounds("f") != []


def depth(code, **macros):
    pieces = Preprocessor({"x.c": code}, "x", macros).run("x.c")
    return Depths([Unit(pieces, "x", 4)], {"x_kernel": 10_000}, 4).of("x_entry") // 1000


def function(head, body):
    return f"{head}\n{{\n{body}\n}}\n"


def test_an_inlined_frame_stays_while_its_neighbour_runs():
    def code(marks):
        first = function(f"{marks} static void first(void)", "char a[3000];")
        second = function("static void second(void)", "char b[1000]; x_kernel();")
        return first + second + function("void x_entry(void)", "first(); second();")

    assert depth(code("")) == 14 and depth(code("__attribute__((noinline))")) == 11


def test_a_pointer_leads_to_the_functions_of_its_type_whose_addresses_are_taken():
    code = "typedef struct { void (*run)(int n); void (*other)(void); } table;\n"
    for name, parameters, size in (("taken", "int n", 2), ("untaken", "int n", 9)):
        code += function(f"void x_{name}({parameters})", f"char a[{size}000];")
    code += "static const table jobs = {x_taken, 0};\n"
    code += function("static void call(const table *t)", "t->run(1);")
    assert depth(code + function("void x_entry(void)", "call(&jobs);")) == 2


def test_sizes_follow_macros_enumerators_and_types():
    code = "#ifdef X_LARGE\n#define X_N (2 + 2)\n#else\n#define X_N 1\n#endif\n"
    code += "typedef union { uint64_t a[125]; struct { char b[10]; } c; } thousand;\n"
    body = "enum { n = X_N > 1 ? 2 * X_N : 1 }; static thousand kept[9]; thousand a[n], *p, b;"
    code += function("void x_entry(void)", f"{body} char c[sizeof b][2];")
    assert depth(code) == 4 and depth(code, X_LARGE="") == 11


def test_a_variable_of_unknown_size_is_an_error():
    with pytest.raises(KeyError, match="mystery"):
        depth(function("void x_entry(void)", "mystery a;"))
