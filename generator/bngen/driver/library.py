"""Makes a whole library: its files and its manifest."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from bngen import __version__, resources
from bngen.curve import ecosystem_of, security
from bngen.curve.ecosystems import lookalike_warnings
from bngen.driver.backends import Backend, backends_for
from bngen.driver.faces import Emission, every_face
from bngen.driver.platforms import platforms_for, resolve_targets
from bngen.driver.shared_routines import render_shared_routines
from bngen.driver.stack import stack_table
from bngen.emit import constants
from bngen.emit.api import public_api
from bngen.emit.backends import KERNELS, Rendered
from bngen.emit.common import public_header, render_common
from bngen.emit.files import Files
from bngen.emit.packages import OWN_LIBRARIES, PACKAGES
from bngen.emit.stack_table import StackTable
from bngen.machine.description import Target
from bngen.machine.targets import builtin_target
from bngen.output.directory import MANIFEST, manifest_text
from bngen.output.manifest import command_line, manifest_for
from bngen.processes import results_of
from bngen.request import Request

_KERNELS_FORMAT = 1
# The headers that each target includes, in order, and the folder of each one's template.
_LAYERS = {
    "extensions": "field",
    **dict.fromkeys(("groups", "loading", "scalars", "multiplication"), "group"),
    **dict.fromkeys(("buckets", "msm", "msm_tables"), "group"),
    **dict.fromkeys(("projective", "affine", "pairing", "pair_stream"), "pairing"),
    **dict.fromkeys(("prepared", "other_pairings"), "pairing"),
    **dict.fromkeys(("compression", "hashing"), "group"),
}
# Then come the protocols: an ecosystem's own, and the signatures, which may use its encoding.
_ECOSYSTEM_LAYERS: dict[str | None, tuple[str, ...]] = {
    "ethereum": ("flagged_points", "call_data", "ethereum"),
    "sm9": ("sm9",),
    "bls12_381": ("flagged_points", "zcash", "call_data", "sum_stream", "eip2537", "kzg"),
}
_SIGNATURE_LAYERS = "bls", "bls_batch"


@dataclass(frozen=True)
class Library:
    files: dict[str, str]
    manifest: dict[str, object]
    targets: list[Target]
    sources: list[str]
    notes: list[str]
    warnings: list[str]


def render_library(request: Request) -> Library:
    targets = resolve_targets(request.chosen_targets, request.optimize)
    platforms = platforms_for(targets)
    backends = backends_for(request.subject, [t.optimized_for(request.optimize) for t in targets])
    users = {face: [x for x in backends if face in x.faces] for face in every_face()}
    context = _context(request, targets, backends) | _faces_context(users)
    context["platforms"] = platforms
    jobs = [job for face, own in users.items() if own for job in face.jobs(own, context)]
    jobs.append(partial(render_common, backends, context))
    jobs.append(partial(render_shared_routines, backends[0], context))
    parts = results_of(jobs)

    files = Files(context)
    for part in parts:
        for name, contents in part.texts.items():
            files.add(name, contents)
    kernels = {symbol: size for part in parts for symbol, size in part.stacks.items()}
    stack = stack_table(files.texts | public_header(context, None), context, kernels)
    for name, contents in public_header(context, stack).items():
        files.add(name, contents)
    files.add(f"{request.prefix}_kernels.json", _kernel_records(parts, targets))
    sources = sorted(name for name in files.texts if name.endswith((".c", ".S")))
    _build_files(files, request, sources, stack)
    uses = [(face, backend) for backend in backends for face in backend.faces]
    notes = list(dict.fromkeys(text for face, x in uses for text in face.notes(x)))
    warnings = [text for face, x in uses for text in face.warnings(x, request, len(backends) == 1)]
    warnings += lookalike_warnings(request.curve) if request.curve else []
    own_keys = {x.target.name: _manifest_keys(x, request.prefix) for x in backends}
    manifest = manifest_for(request, targets, backends, own_keys)
    return Library(files.texts, manifest, targets, sources, notes, warnings)


def _manifest_keys(backend: Backend, prefix: str) -> dict[str, object]:
    own = (face.manifest_keys(backend, prefix) for face in backend.faces)
    return {key: value for keys in own for key, value in keys.items()}


def _faces_context(users: Mapping[Emission, Sequence[Backend]]) -> dict[str, Any]:
    brackets = (face.bracket(backend) for face, own in users.items() for backend in own)
    context: dict[str, Any] = {
        "faces": [face for face, own in users.items() if own],
        "brackets": list(dict.fromkeys(filter(None, brackets))),
    }
    for face, own in users.items():
        context |= face.context(own)
    return context


def _context(request: Request, targets: list[Target], backends: list[Backend]) -> dict[str, Any]:
    ecosystem = ecosystem_of(request.curve) if request.curve else None
    fields = _public_fields(request, backends)
    return {
        "version": __version__,
        "abi_version": __version__.rpartition(".")[0],
        "command": command_line(request, targets),
        "c": request.prefix,
        "C": request.prefix.upper(),
        "curve": request.curve,
        "compact": request.optimize == "size",
        "backends": backends,
        "api": public_api(request.prefix, request.subject),
        "ecosystem": ecosystem,
        "layers": _layers(request, ecosystem),
        "fields": fields,
        "modulus_bits": request.subject.p.bit_length(),
        "widest_modulus_bits": max(field.modulus.bit_length() for field in fields),
    }


def _layers(request: Request, ecosystem: str | None) -> dict[str, str]:
    if not request.curve:
        return {}
    protocols = _ECOSYSTEM_LAYERS.get(ecosystem, ()) + _SIGNATURE_LAYERS
    layers = _LAYERS | dict.fromkeys(protocols, "protocols")
    if not request.curve.family.other_pairings:
        del layers["other_pairings"]
    return layers


def _public_fields(request: Request, backends: Sequence[Backend]) -> list[constants.PublicField]:
    """The public struct is a union of the words, the widest first, and of any other limbs."""
    storages = [backend.storage for backend in backends]
    window, fields = 2 if request.optimize == "size" else 5, []
    for j, layout in enumerate(storages[0].layouts):
        ways = [way for x in storages for way in (x.layouts[j], x.elements[j])]
        ways.sort(key=lambda way: (way.limb.is_float, -way.limb.bits))
        arrays = {way.limb: way.stride for way in ways}
        fields.append(constants.PublicField(layout.name, layout.modulus, arrays, window))
    return fields


def _kernel_records(parts: Sequence[Rendered], targets: Sequence[Target]) -> str:
    sections: dict[str, dict[str, object]] = {KERNELS: {}}
    for part in parts:
        for name, records in part.sections.items():
            sections.setdefault(name, {}).update(records)
    ordered = {
        name: {target.name: records[target.name] for target in targets if target.name in records}
        for name, records in sections.items()
    }
    return _one_kernel_a_line({"format": _KERNELS_FORMAT, **ordered}) + "\n"


def _build_files(files: Files, request: Request, sources: list[str], stack: StackTable) -> None:
    context = {
        "sources": sources,
        "headers": sorted(name for name in files.texts if name.endswith(".h")),
        "security": request.curve and security(request.curve),
        "packages": request.chosen_packages,
        "go_module": request.go_module,
        "stack": stack,
    }
    for name in ("Makefile", "README.md"):
        files.render(name, f"build/{name}.j2", **context)
    definition = (resources.CMAKE / "library.cmake").read_text("utf-8")
    files.render("CMakeLists.txt", "build/CMakeLists.txt.j2", definition=definition, **context)
    files.render(f"{request.prefix}.def", "build/exports.def.j2")
    files.render(f"{request.prefix}.pc.in", "build/pkg-config.pc.j2")
    files.render("examples/demo.c", "build/demo.c.j2", **context)
    for package in request.chosen_packages:
        own = _nested(files, request, *OWN_LIBRARIES[package]) if package in OWN_LIBRARIES else {}
        PACKAGES[package](files, context | own)


def _nested(files: Files, request: Request, folder: str, default: str) -> dict[str, Any]:
    """A whole library for one target, so that `verify` and `prove` take it as they take any."""
    target = builtin_target(default)
    rivals = (x for x in request.chosen_targets if x and x.architecture == target.architecture)
    inner = render_library(
        Request(request.subject, request.prefix, (next(rivals, target),), request.optimize)
    )
    for name, text in {**inner.files, MANIFEST: manifest_text(inner.files, inner.manifest)}.items():
        files.add(f"{folder}/{name}", text)
    return {"sources": inner.sources}


def _one_kernel_a_line(value: object) -> str:
    compact = partial(json.dumps, separators=(",", ":"))
    if isinstance(value, dict):
        members = (f'"{key}": {_one_kernel_a_line(member)}' for key, member in value.items())
        return "{\n" + ",\n".join(members) + "\n}"
    if isinstance(value, list):
        return "[\n" + ",\n".join(map(compact, value)) + "\n]"
    return compact(value)
