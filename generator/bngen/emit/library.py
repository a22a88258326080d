"""Renders a whole library: its files and its manifest."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from bngen import __version__, resources
from bngen.curve import ecosystem_of, security
from bngen.emit import constants
from bngen.emit.api import public_api
from bngen.emit.backends import Backend, Rendered, backends_for, render_backends
from bngen.emit.common import render_common
from bngen.emit.files import Files
from bngen.emit.manifest import command_line, manifest_for
from bngen.emit.packages import PACKAGES
from bngen.emit.platforms import platforms_for, resolve_targets
from bngen.emit.processes import results_of
from bngen.emit.request import Request
from bngen.emit.vectors import render_vectors, vector_layouts
from bngen.machine.description import Target
from bngen.representation.doubles.library import basis_for

_KERNELS_FORMAT = 1
_LAYERS = (
    *("extensions", "groups", "scalars", "multiplication", "msm"),
    *("projective", "affine", "pairing", "prepared", "other_pairings"),
    *("compression", "hashing", "bls"),
)


@dataclass(frozen=True)
class Library:
    files: dict[str, str]
    manifest: dict[str, object]
    targets: list[Target]
    sources: list[str]


def render_library(request: Request) -> Library:
    targets = resolve_targets(request.chosen_targets)
    platforms = platforms_for(targets)
    backends = backends_for(request.subject, [t.optimized_for(request.optimize) for t in targets])
    context = _context(request, targets, backends) | {"platforms": platforms}
    families: dict[str, list[Backend]] = {}
    for backend in backends:
        families.setdefault(backend.family, []).append(backend)
    jobs = [partial(render_backends, family, context) for family in families.values()]
    if with_vectors := [backend for backend in backends if backend.target.vectors]:
        jobs.append(partial(render_vectors, with_vectors, context))
    parts = results_of([*jobs, partial(render_common, backends, context)])

    files = Files(context)
    for part in parts:
        for name, contents in part.texts.items():
            files.add(name, contents)
    files.add(f"{request.prefix}_kernels.json", _kernel_records(parts, targets))
    sources = sorted(name for name in files.texts if name.endswith((".c", ".S")))
    _build_files(files, request, sources)
    return Library(files.texts, manifest_for(request, targets), targets, sources)


def _context(request: Request, targets: list[Target], backends: list[Backend]) -> dict[str, Any]:
    ecosystem = request.curve and ecosystem_of(request.curve)
    fields = _public_fields(request, backends)
    on_vectors = [x.name for b in backends if b.target.vectors for x in vector_layouts(b)]
    return {
        "version": __version__,
        "abi_version": __version__.rpartition(".")[0],
        "command": command_line(request, targets),
        "c": request.prefix,
        "C": request.prefix.upper(),
        "curve": request.curve,
        "compact": request.optimize == "size",
        "backends": backends,
        "sets_mxcsr": any(target.sets_mxcsr for target in targets),
        "has_coprocessor": any(target.has_coprocessor for target in targets),
        "has_divsteps": not all(target.has_coprocessor for target in targets),
        "has_vectors": bool(on_vectors),
        "fields_on_vectors": on_vectors,
        "api": public_api(request.prefix, request.curve),
        "ecosystem": ecosystem,
        "layers": [*_LAYERS, *filter(None, [ecosystem])],
        "fields": fields,
        "modulus_bits": request.subject.p.bit_length(),
        "widest_modulus_bits": max(field.modulus.bit_length() for field in fields),
    }


def _public_fields(request: Request, backends: Sequence[Backend]) -> list[constants.PublicField]:
    by_field = zip(*(backend.storage.layouts for backend in backends), strict=True)
    doubles = any(backend.target.doubles for backend in backends)
    return [
        constants.PublicField(
            layouts[0].name,
            layouts[0].modulus,
            dict(sorted({(x.word_bits, x.stride) for x in layouts}, reverse=True)),
            basis_for(request.subject).stride if doubles and layouts[0].name == "fp" else 0,
            2 if request.optimize == "size" else 5,
        )
        for layouts in by_field
    ]


def _kernel_records(parts: Sequence[Rendered], targets: Sequence[Target]) -> str:
    kernels = {name: records for part in parts for name, records in part.kernels.items()}
    described: dict[str, object] = {
        "format": _KERNELS_FORMAT,
        "targets": {target.name: kernels[target.name] for target in targets},
    }
    if doubles := {name: records for part in parts for name, records in part.doubles.items()}:
        described["doubles"] = doubles
    return _one_kernel_a_line(described) + "\n"


def _build_files(files: Files, request: Request, sources: list[str]) -> None:
    context = {
        "sources": sources,
        "headers": sorted(name for name in files.texts if name.endswith(".h")),
        "security": request.curve and security(request.curve),
        "packages": request.chosen_packages,
    }
    for name in ("Makefile", "README.md"):
        files.render(name, f"{name}.j2", **context)
    definition = (resources.CMAKE / "library.cmake").read_text("utf-8")
    files.render("CMakeLists.txt", "CMakeLists.txt.j2", definition=definition, **context)
    files.render(f"{request.prefix}.def", "exports.def.j2")
    files.render(f"{request.prefix}.pc.in", "pkg-config.pc.j2")
    files.render("examples/demo.c", "demo.c.j2", **context)
    for package in request.chosen_packages:
        PACKAGES[package](files, context)


def _one_kernel_a_line(value: object) -> str:
    compact = partial(json.dumps, separators=(",", ":"))
    if isinstance(value, dict):
        members = (f'"{key}": {_one_kernel_a_line(member)}' for key, member in value.items())
        return "{\n" + ",\n".join(members) + "\n}"
    if isinstance(value, list):
        return "[\n" + ",\n".join(map(compact, value)) + "\n]"
    return compact(value)
