"""The examples at the foot of each command's --help."""

EXAMPLES = {
    "bngen": (
        "bngen generate alt_bn128 -o out    # Ethereum's curve",
        "make -C out example                # build it, test it and time it",
        "bngen generate --help              # each command has examples",
    ),
    "generate": (
        "bngen generate alt_bn128 -o out",
        "bngen generate bn462 --package rust --package go -o out",
        "bngen generate bn254n --target cortex-m33 --optimize size -o out",
        "bngen generate mine --u='-(2^62 + 2^55 + 1)' -o out",
        "bngen generate alt_bn128 -o vendor/alt_bn128 --check",
    ),
    "field": ("bngen field f25519 --modulus '2^255 - 19' -o out",),
    "regenerate": (
        "bngen regenerate out                       # after upgrading bngen",
        "bngen regenerate out --check               # in CI",
        "bngen regenerate out --target cortex-m4 -o firmware/pairing",
    ),
    "curves": ("bngen curves --json",),
    "targets": ("bngen targets --json",),
    "show": ("bngen show bn462", "bngen show mine --u='2^62 - 2^54 + 2^44'"),
    "search": ("bngen search --bits 384 > my_curves.toml",),
    "verify": ("bngen verify out", "bngen verify out --target x86-64-adx --cc clang"),
    "prove": ("bngen prove out", "bngen prove out --target aarch64"),
    "leaks": ("bngen leaks out --cc clang --cflags=-O3",),
    "bench": ("bngen bench out", "bngen bench out --only pairing --json"),
    "check-target": (
        "bngen check-target riscv64",
        "bngen check-target my_core.toml --allow-commands",
    ),
    "cmake-dir": ('cmake -B build -Dbngen_DIR="$(bngen cmake-dir)"',),
    "completion": (
        'eval "$(bngen completion bash)"    # in ~/.bashrc; zsh likewise',
        "bngen completion fish > ~/.config/fish/completions/bngen.fish",
    ),
}


def epilog(command: str) -> str:
    # \b tells click not to refill the paragraph.
    return "\n  ".join(["\b\nExamples:", *EXAMPLES[command]])
