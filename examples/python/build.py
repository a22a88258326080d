"""Generates a library into build/, and compiles a program with it.

python build.py [TARGET...]
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import bngen

try:
    library = bngen.generate("alt_bn128", "build/alt_bn128", targets=sys.argv[1:])
except bngen.InputError as error:
    sys.exit(f"bngen: {error}")
for warning in library.warnings:
    print(f"warning: {warning}", file=sys.stderr)

compiler = shlex.split(f"{os.environ.get('CC', 'cc')} {os.environ.get('CFLAGS', '-O2')}")
program = Path(__file__).resolve().parents[1] / "app" / "main.c"
command = [*compiler, f"-I{library.directory}", program, *library.sources, "-o", "build/app"]
subprocess.run(command, check=True)
