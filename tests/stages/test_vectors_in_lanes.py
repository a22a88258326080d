"""Vector routines against their formulas, at the ends of their bounds and in place."""

from random import Random

import pytest

from bngen.curve import load_curve
from bngen.formulas.program import assemble
from bngen.formulas.tower import Tower
from bngen.formulas.vector_routines import FLAT_KINDS
from bngen.kernels.limbs.roles import Roles
from bngen.machine.targets import load_target
from bngen.machine.vector_allocation import allocate
from bngen.representation.vectors.library import limbs_for, plan_vectors
from bngen.representation.vectors.program import Carry, Products
from interpreting import awkward
from interpreting_vectors import KernelRunner, NumberRunner, by_formula, in_place
from support import ROOT, wider

WORD_RADIX = 1 << 256
IN_FP = ("over_y",)
NEON = ROOT / "examples/neon/neon.toml"


def edgy(rng, p):
    return rng.choice([0, 2 * p - 1, awkward(rng, 0, 2 * p)])


def packing(curve, routine, parameters):
    """For each path in Fp, its number and its lane."""
    homes = {}
    for name, kind in parameters.items():
        paths = []
        assemble(Tower(curve), (name,), kind, "fp", lambda path, _, to=paths: to.append(path))
        is_flat = routine.level == "fp" or kind in FLAT_KINDS
        halves = [()] if is_flat else [("c0",)] + [("c1",)] * (kind not in IN_FP)
        for j, path in enumerate(paths):
            homes[path] = (name, *halves[j % len(halves)]), j // len(halves)
    return homes


def unit_of(name):
    return load_target(str(NEON) if name == "neon" else f"x86-64-{name}").lanes


def planned(curve, unit):
    return plan_vectors(curve, WORD_RADIX, unit.for_modulus(curve.p).unit, unit.use.jobs)


def check_routines(curve, vectors, runner, batched_lanes):
    rng, p = Random(4), curve.p
    routines = (
        (layout, name, x) for layout, own in vectors.layouts.items() for name, x in own.items()
    )
    for layout, name, arranged in routines:
        routine, is_packed = arranged.routine, layout == "packed" and not name.startswith("fp_")
        count = 8 if is_packed else batched_lanes
        inputs = {x: [edgy(rng, p) for _ in range(count)] for x in arranged.program.inputs}
        for path, lanes in inputs.items():
            if not is_packed:
                lanes[0] = 2 * p - 1
            elif routine.inputs[path[0]] in IN_FP and path[1] == "c1":
                lanes[:] = [0] * count
        outputs = runner.run(arranged, inputs, in_place(routine))
        assert all(0 <= x < 2 * p for lanes in outputs.values() for x in lanes), name
        if is_packed:
            views = [[packing(curve, routine, x) for x in (routine.inputs, routine.outputs)]]
        else:
            views = [[{x: (x, j) for x in paths} for paths in (inputs, outputs)] for j in range(2)]
        for sources, results in views:
            own = {path: inputs[x][j] for path, (x, j) in sources.items()}
            got = {path: outputs[x][j] % p for path, (x, j) in results.items()}
            assert got == by_formula(curve, vectors.limbs, routine, own.get), name


def check_bounds(curve, name):
    vectors = planned(curve, unit_of(name))
    check_routines(curve, vectors, NumberRunner(vectors.limbs), 2)


def test_every_curve_on_a_split_multiplier(sampled_curve):
    check_bounds(sampled_curve, "ifma")


def test_unusual_curves_on_a_widening_multiplier(unusual_curve):
    check_bounds(unusual_curve, "avx512")


@pytest.mark.wider
@pytest.mark.parametrize("name", ["avx512", "avx2"])
def test_every_curve_on_a_widening_multiplier(curve, name):
    check_bounds(curve, name)


@pytest.mark.parametrize("name", ["ifma", wider("avx512"), "avx2", wider("neon")])
def test_every_unit_down_to_its_registers(name):
    curve, unit = load_curve("alt_bn128" if name == "ifma" else "bn158"), unit_of(name)
    vectors = planned(curve, unit)
    check_routines(curve, vectors, KernelRunner(unit, vectors.limbs), unit.count)


def test_the_point_step_fills_lanes_that_the_miller_value_leaves_idle():
    """Alone, a doubling takes three stages, and a square and a product with its line one each."""
    vectors = planned(load_curve("alt_bn128"), unit_of("ifma"))

    def stages(name):
        body = vectors.layouts["packed"][name].program.body
        return [len(x.step.pairs) for x in body if isinstance(x.step, Products)][::3]

    assert stages("double_and_square") == [1, 3, 4]
    assert sorted(stages("add_into")) == [1, 1, 1, 3]
    assert stages("g2_add") == [1, 1]
    assert (stages("fp12_mul"), stages("fp12_cyclotomic_sqr")) == ([6], [1])


def test_karatsubas_sums_go_uncarried_on_a_widening_multiplier():
    vectors = planned(load_curve("alt_bn128"), unit_of("avx2"))
    kernels = {x.kernel for x in vectors.layouts["batched"]["fp12_mul"].calls}
    steps = [[type(step) for _, step in kernel.body] for kernel in kernels]
    (product,) = (x for x in steps if Products in x)
    assert product.count(Products) == 3 and Carry not in product


@pytest.mark.parametrize("bits", range(24, 30))
def test_conversions_need_no_frame_in_sixteen_registers(bits):
    unit, p = unit_of("avx2").model_copy(update={"limb_bits": bits}), load_curve("pluto").p
    roles, words = Roles(unit.unit, unit.by_operation), -(-p.bit_length() // 64)
    for make in (roles.to_words, roles.from_words):
        program = make(limbs_for(p, unit.unit), words)
        assert allocate(program, unit, frameless=True).spill_vectors == 0
