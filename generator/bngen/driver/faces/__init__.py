"""What a representation gives the driver: its files, and its part in the others.

Its lines in shared templates are the macros of templates/faces/NAME.j2, which `part` calls.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from bngen.machine.description import Target
from bngen.representation import registry

if TYPE_CHECKING:
    from bngen.driver.backends import Backend
    from bngen.emit.backends import Rendered
    from bngen.request import Request

Job = Callable[[], "Rendered"]


class Bracket(NamedTuple):
    """Statements around each public function that works in Fp, where a macro is defined."""

    macro: str  # without the prefix
    enter: str
    leave: str


class Emission(ABC):
    """`backends` are those of a library that have this representation."""

    name: str
    admits_rivals = True  # the library may choose between it and another target at run time
    shares_headers = True  # with other targets that have the same kernels
    stack_switches: tuple[str, ...] = ()  # the user's macros that change its stack, strongest first

    @abstractmethod
    def jobs(self, backends: Sequence[Backend], context: Mapping[str, Any]) -> list[Job]:
        """Each may run in another process. Two may give the same file, with the same text."""

    def context(self, backends: Sequence[Backend]) -> dict[str, object]:
        """For every template. It is asked for even when there are no backends."""
        return {}

    def manifest_keys(self, backend: Backend, prefix: str) -> dict[str, object]:
        return {}

    def optional_code(self, backend: Backend, switch: str | None) -> set[str]:
        """The macros, less the prefix, that bring its code in where the user defines `switch`."""
        return set()

    def bracket(self, backend: Backend) -> Bracket | None:
        return None

    def notes(self, backend: Backend) -> Iterable[str]:
        """Choices that the user should hear of."""
        return ()

    def warnings(self, backend: Backend, request: Request, is_alone: bool) -> Iterable[str]:
        return ()


def every_face() -> list[Emission]:
    return [registry.face(__name__, name) for name in registry.NAMES]


def faces_of(target: Target) -> list[Emission]:
    return [registry.face(__name__, name) for name in target.representations]
