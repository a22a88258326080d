"""Plans and compiles a target's lanes, and has their files rendered."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from bngen.curve import Curve
from bngen.driver.backends import Backend
from bngen.driver.limb_catalogue import LimbCatalogue
from bngen.driver.rns import Rns, plan_rns
from bngen.emit.backends import Rendered
from bngen.emit.common import loop_context
from bngen.emit.constants import element
from bngen.emit.files import Files
from bngen.emit.limb_assembly import limb_file, shim_operations, shim_rows
from bngen.emit.limb_kernels import LimbKernel
from bngen.emit.rns_routines import rns_identity
from bngen.emit.routines import RoutinePrinter
from bngen.emit.vector_routines import VectorPrinter, vector_limbs
from bngen.formulas.program import DEGREE
from bngen.formulas.vector_routines import compresses_batches
from bngen.kernels.limb_operations import LANE_BITS, LIMB_OPERATIONS
from bngen.kernels.limbs.roles import Roles
from bngen.machine.vector_unit import LaneUse, VectorUnit
from bngen.progress import Steps
from bngen.representation.montgomery.layout import Layout
from bngen.representation.vectors.library import Vectors, limbs_for, plan_vectors
from bngen.representation.vectors.limbs import Limbs
from bngen.representation.vectors.scalars import Scalars, plan_scalars

_LONGEST_ARRAY_WORDS = 16
"""A product of longer elements would unroll to more than the instruction cache holds."""
_PAIRED_ARRAY_INSTRUCTIONS = 100
"""Products this short are taken two vectors at a time, since each alone waits on its latencies."""
_USABLE_NUMBER_BYTES = 2048
"""Beyond this, the deepest calls would come near macOS's 512 KB, so the words do all but arrays."""


def _unit(backend: Backend) -> VectorUnit:
    assert backend.target.lanes is not None
    return backend.target.lanes


def template_context(backends: Sequence[Backend]) -> dict[str, object]:
    """For every template. `backends` are those with lanes, and there may be none."""
    return {"has_vectors": bool(backends), "on_lanes": backends}


def _number_bytes(backend: Backend) -> int:
    unit = _unit(backend)
    return limbs_for(backend.subject.p, unit.unit).count * unit.count * LANE_BITS // 8


def manifest_keys(backend: Backend, prefix: str) -> dict[str, object]:
    unit = _unit(backend)
    macro = f"{prefix}_{unit.shim}".upper()
    shim = {"macro": f"{macro}_SHIM", "counter_macro": f"{macro}_COUNTER"}
    lanes = unit.model_dump(include={"count", "multiplier", "limb_bits"})
    return {
        "shim": {**shim, "cpu_features": unit.cpu_features},
        "lanes": {**lanes, "file": f"{backend.stem(prefix)}_limbs.S"},
    }


def render_vectors(backend: Backend, context: Mapping[str, Any]) -> Rendered:
    return _Renderer(backend, context).run()


class _Renderer:
    def __init__(self, backend: Backend, context: Mapping[str, Any]) -> None:
        self.backend, self.unit, self.stem = backend, _unit(backend), backend.stem(context["c"])
        self.catalogue = LimbCatalogue(self.unit, self.stem)
        self.roles = Roles(self.unit.unit, self.unit.by_operation)
        assert isinstance(backend.storage.fp, Layout)
        self.words = backend.storage.fp
        self.long_words = -(-backend.subject.p.bit_length() // LANE_BITS)  # as lanes take them
        self.use = self.unit.use
        self.rns: Rns | None = None
        self.vectors: Vectors | None = None
        if isinstance(backend.subject, Curve) and _number_bytes(backend) <= _USABLE_NUMBER_BYTES:
            self._plan(backend.subject, context["compact"])
        self.entries = {"packed": 2 if context["compact"] else 16, "batched": 8, "rns": 8}
        if not self.vectors:
            self.use, self.rns = LaneUse(arrays=self.unit.use.arrays), None
        self.scalar_words, self.scalars = backend.storage.layouts[-1], None
        if self.unit.use.scalars and self.scalar_words.stride == self.scalar_words.words:
            self.scalars = plan_scalars(backend.subject.scalars, self.unit.unit, context["compact"])
        own = {"use": self.use, "target": backend.target, "unit": self.unit, "stem": self.stem}
        own |= {"vectors": self.vectors, "entries": self.entries, "words": self.long_words}
        own |= {"rns": self.rns, "scalars": self.scalars, "stored": self.words}
        self.files = Files({**context, **own})

    def _plan(self, curve: Curve, compact: bool) -> None:
        """A routine on residues is always one kernel, which a compact library has no room for."""
        allowance = 0 if compact else self.unit.unit.inline_instructions
        if self.use.rns and "pairings" in self.use.packed and not compact:
            self.rns = plan_rns(curve, self.words.radix, self.unit)
        if self.rns:
            self.use, allowance = self.use.left_by_rns(), max(0, allowance - self.rns.instructions)
        if self.use.jobs or self.rns:
            unit = replace(self.unit.unit, inline_instructions=allowance)
            self.vectors = plan_vectors(curve, self.words.radix, unit, self.use.jobs)

    def run(self) -> Rendered:
        files, unit, kernels = self.files, self.unit, self.catalogue.kernels
        layouts = self.backend.storage.layouts if unit.use.arrays else []
        arrays = {x.name: self._array_kernel(x) for x in layouts if self._suits_arrays(x)}
        if isinstance(curve := self.backend.subject, Curve):
            files.render(f"{files.prefix}_vector_pairs.h", "lanes/vector_pairs.h.j2")
            if self.vectors:
                self._layouts(curve, self.vectors)
        forms = self._scalars(self.scalars) if self.scalars else {}
        self._render("vectors.h", arrays=arrays, forms=forms)
        self._render("limbs.h", kernels=kernels)
        self._render("limbs.S", **limb_file(self.backend.target, files.prefix, Steps(kernels)))
        self._render(
            "shim.c",
            kernels=[(x, shim_rows(x, unit)) for x in kernels],
            operations=shim_operations(unit),
            meanings=LIMB_OPERATIONS,
        )
        record = {
            "file": f"{self.stem}_limbs.S",
            "limbs": self.vectors.limbs.count if self.vectors else 0,
            "kernels": [kernel.record() for kernel in kernels],
            **({"rns": self.rns.record()} if self.rns else {}),
        }
        return Rendered(files.texts, {"lanes": {self.backend.target.name: record}})

    def _render(self, name: str, **context: object) -> None:
        self.files.render(f"{self.stem}_{name}", f"lanes/{name}.j2", **context)

    def _suits_arrays(self, field: Layout) -> bool:
        is_dense = field.stride == field.words <= _LONGEST_ARRAY_WORDS
        return is_dense and self.roles.takes_arrays(field)

    def _array_kernel(self, field: Layout) -> tuple[int, LimbKernel]:
        """With the number of elements that it takes."""
        limbs = limbs_for(field.modulus, self.unit.unit)
        vectors = 2 if limbs.product_instructions <= _PAIRED_ARRAY_INSTRUCTIONS else 1
        count = vectors * self.unit.count
        return count, self.catalogue.add(
            f"{field.name}_mul_array",
            f"r[i] = a[i] b[i] for i < {count}, in {field.name} as the words hold it.",
            self.roles.mul_array(field, vectors),
            role="mul_array",
            modulus=field.symbol,
        )

    def _add_transposes(self, field: Layout, limbs: Limbs) -> None:
        m, count = field.symbol, self.unit.count
        for role, contract, make in (
            ("from_elements", f"Lane i of r = a[i], for i < {count}.", Roles.from_elements),
            ("to_elements", f"r[i] = lane i of a, mod {m}, for a below 2{m}.", Roles.to_elements),
        ):
            program = make(self.roles, limbs, field.words)
            self.catalogue.add_frameless(
                f"{field.name}_{role}", contract, program, role=role, modulus=m
            )

    def _scalars(self, scalars: Scalars) -> dict[str, str]:
        """Returns the elements that take the words' Montgomery form to the lanes', and back."""
        field, limbs = self.scalar_words, scalars.limbs
        self._add_transposes(field, limbs)
        printer, kernels_of = VectorPrinter(limbs, self.files.prefix), self.catalogue.of_routine
        routines = [
            printer.routine(x, kernels_of(x, limbs, "scalars", field.name)).in_field(field.name)
            for x in scalars.routines.values()
        ]
        assert not printer.constants
        self.files.render(
            f"{self.stem}_scalars_formulas.h",
            "lanes/formulas.h.j2",
            layout="scalars",
            F=field.name,
            routines=routines,
            constants={},
        )
        self._render("scalars.c")
        ratio = limbs.radix * pow(field.radix, -1, field.modulus) % field.modulus
        forms = {"to_lanes": ratio, "from_lanes": pow(ratio, -1, field.modulus)}
        return {name: element(field, value) for name, value in forms.items()}

    def _layouts(self, curve: Curve, vectors: Vectors) -> None:
        files, limbs, words = self.files, vectors.limbs, self.long_words
        for name, contract, make in (
            ("from_words", "r = a, from a vector for each word. It is below R.", Roles.from_words),
            ("to_words", "r = a mod p, a vector for each word, for a below 2p.", Roles.to_words),
        ):
            self.catalogue.add_frameless(name, contract, make(self.roles, limbs, words), role=name)
        if self.use.msm:
            self._add_transposes(self.words, limbs)
        powers = [*map(RoutinePrinter(curve, self.words, files.prefix).routine, vectors.powers)]
        context = loop_context(files, curve) | {"compresses": compresses_batches(curve)}
        for name in ("vector_places.h", "vector_field.h", "vector_pairing.h"):
            files.render(f"{files.prefix}_{name}", f"lanes/{name}.j2", routines=powers, **context)
        for layout, lowered in Steps(list(vectors.layouts.items()), share=0.8):
            printer = VectorPrinter(limbs, files.prefix)
            routines = [
                printer.routine(arranged, self.catalogue.of_routine(arranged, limbs, layout))
                for arranged in Steps(list(lowered.values()))
            ]
            files.render(
                f"{self.stem}_{layout}_formulas.h",
                "lanes/formulas.h.j2",
                layout=layout,
                routines=routines,
                constants=self._identities(layout, vectors) | printer.constants,
            )
            self._choices(layout, vectors)
            self._render(f"{layout}.c", layout=layout, **context)
        if self.rns:
            self._residues(self.rns, context)

    def _residues(self, rns: Rns, context: Mapping[str, object]) -> None:
        spill = rns.add_conversions(self.catalogue, self.words.words)
        self.files.render(
            f"{self.stem}_rns_formulas.h",
            "lanes/formulas.h.j2",
            layout="rns",
            routines=rns.add_routines(self.catalogue),
            constants={"fp12_one": ("fp12", rns_identity(rns.system))},
        )
        self._add_choices("rns", numbers=DEGREE["fp12"], vectors=len(rns.system.bases))
        self._render("rns.c", layout="rns", spill=spill, **context)

    def _identities(self, layout: str, vectors: Vectors) -> dict[str, tuple[str, str]]:
        limbs, lanes = vectors.limbs, range(self.unit.count)

        def one_at(member: str, lane: int | None = None) -> str:
            stored = tuple(limbs.montgomery(lane in (None, j)) for j in lanes)
            text = vector_limbs(limbs, stored, self.files.prefix)
            return f"{{.{member} = {text}}}" if member else text

        ones = [one_at("c0.c0.c0"), one_at("y"), one_at("y.c0")]
        if layout == "packed":
            ones = [one_at("c0", 0), one_at("", 1), one_at("", 2)]
        names = {"fp12_one": "fp12", "g1_identity": "g1", "g2_identity": "g2"}
        return {x: (kind, one) for (x, kind), one in zip(names.items(), ones, strict=True)}

    def _choices(self, layout: str, vectors: Vectors) -> None:
        sizes = {"g1": 3, "g2": 6} if layout == "batched" else {"g1": 1, "g2": 1, "pairings": 2}
        if layout == "batched" and self.use.msm:
            for numbers in (1, 2):
                self._add_choice("choose", 1, layout, numbers, vectors.limbs.count)
        for numbers in sorted({n for job, n in sizes.items() if (layout, job) in self.use.jobs}):
            self._add_choices(layout, numbers, vectors.limbs.count)

    def _add_choices(self, layout: str, numbers: int, vectors: int) -> None:
        """A ladder reads its table with one kernel, and negates the entry or not with another."""
        self._add_choice("look_up", self.entries[layout], layout, numbers, vectors)
        self._add_choice("choose", 1, layout, numbers, vectors)

    def _add_choice(self, verb: str, entries: int, layout: str, numbers: int, vectors: int) -> None:
        is_batched = layout == "batched"
        self.catalogue.add_frameless(
            f"{verb}_{numbers}_{layout}",
            f"r = table[i] if masks[i] is set, for i < {entries}, and other if "
            f"masks[{entries}] is. Each is {numbers} of the numbers, and a mask is "
            f"{'a vector' if is_batched else 'a word'}.",
            self.roles.choose(numbers * vectors, entries, is_batched),
            role="choose",
        )
