"""Runs a library's obligations, and reports on them."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from bngen.harness.library import load
from bngen.processes import results_of
from bngen.progress import Steps
from bngen_prove.assumptions import common_assumptions
from bngen_prove.faces import faces_of
from bngen_prove.failure import Refused, Unproved
from bngen_prove.formulas.proof import FormulaOutcome, prove_formulas
from bngen_prove.obligations import obligations
from bngen_prove.subject import Obligation, Subject

FORMAT = 1


@dataclass(frozen=True)
class Failure:
    name: str
    file: str
    line: int | None
    instruction: str | None
    reason: str

    def __str__(self) -> str:
        if self.line:
            return f"{self.file}:{self.line}: {self.name}: `{self.instruction}`: {self.reason}"
        return f"{self.file}: {self.name}: {self.reason}"


@dataclass
class Outcome:
    target: str
    kernels: list[str] = field(default_factory=list)  # those that were proved
    routines: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)  # kernels that are a coprocessor's
    assumptions: list[str] = field(default_factory=list)  # all that its proofs rest on
    failures: list[Failure] = field(default_factory=list)


@dataclass(frozen=True)
class Report:
    name: str
    backends: list[Outcome]
    formulas: FormulaOutcome = field(default_factory=FormulaOutcome)

    @property
    def passed(self) -> bool:
        return not (self.formulas.failures or any(x.failures for x in self.backends))

    def as_json(self) -> dict[str, object]:
        return {"format": FORMAT, "passed": self.passed, **asdict(self)}

    def as_text(self) -> str:
        width, lines = max(len(outcome.target) for outcome in self.backends), []
        for x in self.backends:
            proved = f"proved {len(x.kernels)} kernels and {len(x.routines)} routines"
            if x.assumed:
                proved = f"proved {len(x.routines)} routines, assuming the coprocessor's kernels"
            lines.append(
                f"{x.target:<{width}}  {proved}" + f", but not {len(x.failures)}" * bool(x.failures)
            )
            lines += [f"  {failure}" for failure in x.failures]
        lines += self._formulas()
        verdict = "meet their contracts for all inputs" if self.passed else "are NOT all proved"
        what = "routines" if any(x.assumed for x in self.backends) else "kernels and routines"
        return "\n".join([*lines, *self._assumptions(), f"The {what} of {self.name} {verdict}."])

    def _formulas(self) -> Iterator[str]:
        proved, failures = self.formulas.proved, self.formulas.failures
        if proved or failures:
            counts = f"Proved {len(proved)} formulas against their definitions"
            yield f"{counts}, but not {len(failures)}:" if failures else f"{counts}."
            yield from (f"  {failure}" for failure in failures)

    def _assumptions(self) -> Iterator[str]:
        """Each once, under the backends that share it."""
        groups: dict[tuple[str, ...], list[str]] = {}
        for text in dict.fromkeys(y for x in self.backends for y in x.assumptions):
            targets = tuple(x.target for x in self.backends if text in x.assumptions)
            groups.setdefault(targets, []).append(text)
        for targets in sorted(groups, key=len, reverse=True):
            is_common = len(targets) == len(self.backends)
            yield "It assumes:" if is_common else f"For {', '.join(targets)}, it also assumes:"
            yield from (f"  {text}" for text in groups[targets])


def failure_of(obligation: Obligation) -> Failure | None:
    try:
        obligation.check()
    except Unproved as stop:
        number, text = stop.line if stop.line.number else (None, None)
        return Failure(obligation.name, obligation.file, number, text, stop.reason)
    except Refused as refusal:
        return Failure(obligation.name, obligation.file, None, None, str(refusal))
    return None


def _failure_unless(proved: set[Hashable], obligation: Obligation) -> Failure | None:
    return None if obligation.claim and obligation.claim in proved else failure_of(obligation)


def prove(
    directory: Path, targets: Sequence[str], jobs: int, progress: Callable[[str], None]
) -> Report:
    library = load(directory)
    subject, outcomes = Subject(library), []
    proved: set[Hashable] = set()  # claims, since targets may share kernels
    of_all: list[Obligation] = []
    for backend in Steps([x for x in library.select(targets, dispatch=False).values() if x]):
        progress(f"proving {backend.target}")
        outcomes.append(outcome := Outcome(backend.target))
        target = subject.target(backend.target)
        outcome.assumed = [x for f in faces_of(target) for x in f.assumed_kernels(subject, backend)]
        whole_file, *others = obligations(subject, backend)
        of_all += others
        own = (text for x in (whole_file, *others) for text in x.assumes)
        common = common_assumptions(subject, target)
        outcome.assumptions = list(dict.fromkeys([*own, *common]))
        if failure := failure_of(whole_file):
            outcome.failures.append(failure)
            continue
        failures = results_of([partial(_failure_unless, proved, x) for x in others], jobs)
        for obligation, failure in zip(others, failures, strict=True):
            if failure:
                outcome.failures.append(failure)
                continue
            proved.add(obligation.claim)
            if obligation.kind == "kernel":
                outcome.kernels.append(obligation.name)
            elif obligation.kind == "routine":
                outcome.routines.append(obligation.name)
    return Report(library.manifest.constants.name, outcomes, prove_formulas(of_all))
