"""What a library records about how it was made. None of it depends on the machine or a path."""

from collections.abc import Mapping, Sequence

from bngen import __version__
from bngen.curve import curve_record
from bngen.curve.catalog import naming_options
from bngen.curve.named_fields import field_named
from bngen.emit.backends import Backend
from bngen.machine.description import Target
from bngen.machine.targets import AUTO, is_builtin
from bngen.output.directory import MANIFEST_FORMAT
from bngen.request import Request

_LONGEST_NUMBER = 160


def _target_options(request: Request) -> list[str]:
    names = (target.name if target else AUTO for target in request.chosen_targets)
    return list(dict.fromkeys(names))


def command_line(request: Request, targets: Sequence[Target]) -> str:
    """Capitals stand for what the manifest holds, but a comment should not."""
    subject = request.subject
    if request.curve:
        words = ["generate", subject.name, *naming_options(request.curve)]
    elif (named := field_named(subject.name)) and named.field == subject:
        words = ["field", subject.name]
    else:
        modulus = hex(subject.p)
        words = [
            "field",
            subject.name,
            "--modulus",
            modulus if len(modulus) < _LONGEST_NUMBER else "P",
        ]
    users = {target.name for target in targets if not is_builtin(target)}
    names = _target_options(request)
    if names != [AUTO]:
        words += [f"--target {name}{'.toml' * (name in users)}" for name in names]
    if request.optimize != "speed":
        words.append(f"--optimize {request.optimize}")
    if request.prefix != subject.name:
        words.append(f"--prefix {request.prefix}")
    words += [f"--package {name}" for name in request.chosen_packages]
    if request.go_module:
        words.append(f"--go-module {request.go_module}")
    return " ".join(["bngen", *words, "-o DIR"])


def _backend_record(
    target: Target, backend: Backend, prefix: str, own: Mapping[str, object]
) -> dict[str, object]:
    registers = None
    if target.registers:
        abi = target.main_abi
        registers = {
            "preserved": abi.preserved,
            "reserved": target.registers.reserved,
            "arguments": abi.arguments,
        }
    return {
        "target": target.name,
        "builtin": is_builtin(target),
        "macro": f"{prefix}_TARGET_{target.identifier}".upper(),
        "word_bits": target.word_bits,
        "architecture": target.architecture,
        "cpu_features": target.cpu_features,
        "abis": list(target.abi),
        "registers": registers,
        "kernel_file": backend.kernel_file(prefix),
        **own,
        **target.model_dump(mode="json", include={"toolchain", "core"}),
        **({"memory": target.memory.model_dump(mode="json")} if target.memory else {}),
    }


def manifest_for(
    request: Request,
    targets: Sequence[Target],
    backends: Sequence[Backend],
    own_keys: Mapping[str, Mapping[str, object]],
) -> dict[str, object]:
    """`targets` are as their files have them, before each backend fits its own to the prime.

    `own_keys` are those that each target's representations add, by the target's name.
    """
    prefix, subject = request.prefix, request.subject
    kind = "curve" if request.curve else "field"
    field = {"name": subject.name, "p": hex(subject.p)}
    return {
        "format": MANIFEST_FORMAT,
        "bngen_version": __version__,
        "kind": kind,
        "prefix": prefix,
        "options": {
            "targets": _target_options(request),
            "optimize": request.optimize,
            "packages": request.chosen_packages,
            **({"go_module": request.go_module} if request.go_module else {}),
        },
        "targets": [target.name for target in targets],
        "backends": [
            _backend_record(target, backend, prefix, own_keys[target.name])
            for target, backend in zip(targets, backends, strict=True)
        ],
        "user_targets": {
            target.name: target.model_dump(mode="json", by_alias=True, exclude_defaults=True)
            for target in targets
            if not is_builtin(target)
        },
        kind: curve_record(request.curve) if request.curve else field,
    }
