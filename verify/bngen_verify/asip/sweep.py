"""`bngen asip explore` and `bngen asip check`: one binary on many variants."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

import click

from bngen.hardware.design import Design
from bngen.hardware.variant import Variant
from bngen_verify.asip.model import SIMULATION_TOOLS, require_programs
from bngen_verify.asip.programs import Programs
from bngen_verify.asip.synthesis import Estimate, estimate
from bngen_verify.asip.workload import Workload, notes_on, slowest
from bngen_verify.costs.report import table
from bngen_verify.report import Failure
from bngen_verify.sites import Tools

T = TypeVar("T")
FORMAT = 1


def _each(
    job: Callable[[Variant], T], variants: Sequence[Variant], jobs: int, label: str
) -> list[T]:
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = [pool.submit(job, variant) for variant in variants]
        with click.progressbar(
            as_completed(futures), len(futures), label, show_pos=True, file=sys.stderr
        ) as finished:
            for future in finished:
                future.result()
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class Point:
    name: str
    variant: Variant
    estimate: Estimate
    cycles: dict[str, int]


@dataclass(frozen=True)
class Exploration:
    curve: str
    bits: int
    variants: list[Point]

    def as_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    def as_text(self) -> str:
        points = self.variants
        rows: list[list[str | float | None]] = [
            ["multiplier", *(f"{x.variant.width}x{x.variant.height}" for x in points)],
            ["adder", *(x.variant.adder for x in points)],
            ["write-back", *(x.variant.writeback for x in points)],
            ["banks", *(x.variant.banks for x in points)],
            ["area, gates", *(x.estimate.gates for x in points)],
            ["logic depth", *(x.estimate.depth for x in points)],
        ]
        for name in points[0].cycles:
            rows.append([name, *(x.cycles[name] for x in points)])
        lines = [
            f"{self.curve}: exact cycles in simulation; area and depth estimated without memories",
            *table(["variant", *(x.name for x in points)], rows),
        ]
        return "\n".join([*lines, *notes_on(points[0].cycles)])


def explore(
    programs: Programs, variants: Sequence[Variant], only: Sequence[str], tools: Tools
) -> Exploration:
    require_programs(SIMULATION_TOOLS | {"yosys": "yosys"})
    constants, workload = programs.library.manifest.constants, Workload(programs, only)
    bits, results = constants.p.bit_length(), set[tuple[bytes, ...]]()

    def point(variant: Variant) -> Point:
        calls = workload.run(programs.model(variant, tools.max_cycles))
        results.add(tuple(call.result for call in calls))
        cycles = {name: counts.total for name, counts in slowest(calls).items()}
        return Point(variant.name, variant, estimate(Design(variant, bits)), cycles)

    points = _each(point, variants, tools.jobs, "simulating and synthesising")
    if len(results) > 1:
        raise click.ClickException(
            "the variants give different results; `bngen asip check` tells more"
        )
    return Exploration(constants.name, bits, points)


@dataclass
class Outcome:
    """`instructions` has cycles by operand length in bits, and those of the multiplier alone."""

    variant: str
    cases: int
    instructions: dict[int, dict[str, int]]
    functions: dict[str, int] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)

    def lines(self) -> list[str]:
        calls = f" and {len(self.functions)} functions" * bool(self.functions)
        lengths = (
            f"at {bits} bits, " + ", ".join(f"{name} {n}" for name, n in cycles.items())
            for bits, cycles in self.instructions.items()
        )
        head = f"{'failed' if self.failures else 'passed'}: {self.cases:,} instructions{calls}"
        found = (f"  {line}" for failure in self.failures for line in failure.lines())
        return [f"{self.variant:<5}  {head}; cycles {'; '.join(lengths)}", *found]


@dataclass(frozen=True)
class Check:
    name: str
    seed: int
    variants: list[Outcome]

    @property
    def passed(self) -> bool:
        return not any(outcome.failures for outcome in self.variants)

    def as_json(self) -> dict[str, Any]:
        return {"format": FORMAT, "passed": self.passed, **asdict(self)}

    def as_text(self) -> str:
        verdict = "agrees with SageMath" if self.passed else "FAILED"
        lines = (line for outcome in self.variants for line in outcome.lines())
        return "\n".join([*lines, f"On {self.name}, the coprocessor {verdict} (seed {self.seed})"])


def check(
    programs: Programs, variants: Sequence[Variant], tools: Tools, seed: int, units_only: bool
) -> Check:
    require_programs(SIMULATION_TOOLS)
    from bngen_verify.asip.units import Units  # loads Sage

    manifest, units = programs.library.manifest, Units(programs, seed)
    workload = Workload(programs, (), seed) if manifest.curve and not units_only else None
    expected = list(workload.expected()) if workload else []

    def outcome(variant: Variant) -> Outcome:
        model = programs.model(variant, tools.max_cycles)
        found = units.run(model)
        result = Outcome(variant.name, found.cases, found.cycles, failures=found.failures)
        calls = workload.run(model) if workload and not found.failures else []
        result.functions = {name: counts.total for name, counts in slowest(calls).items()}
        for call, right in zip(calls, expected, strict=False):
            if call.result != right:
                message = f"gave {call.result.hex()}, expected {right.hex()}"
                result.failures.append(Failure(f"{manifest.prefix}_{call.name}", message))
        return result

    return Check(manifest.constants.name, seed, _each(outcome, variants, tools.jobs, "checking"))
