"""A user's machine, which has the emitted folder and no bngen."""

import os
import re
from pathlib import Path

import pytest

GENERATOR_TOOLS = re.compile(r"bngen|python.*|pip.*|pypy.*|sage.*")


@pytest.fixture(scope="session")
def bare_environment(tmp_path_factory):
    """This environment, with a PATH that holds every program but bngen and Python."""
    links = tmp_path_factory.mktemp("bin")
    for folder in map(Path, os.environ["PATH"].split(os.pathsep)):
        for program in folder.glob("*"):
            link = links / program.name
            if not GENERATOR_TOOLS.fullmatch(program.name) and not link.is_symlink():
                link.symlink_to(program.absolute())
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "VIRTUAL_ENV"))}
    return kept | {"PATH": str(links)}
