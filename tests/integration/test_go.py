"""The module of `--package go`, built as a user would, with no bngen or Python."""

import json
import re
import shutil

import pytest

from package_checks import (
    CONSUMERS,
    ETHEREUM,
    EXAMPLE_OUTPUT,
    SM9,
    SMALLEST,
    TOY,
    VARIANTS,
    check_vectors,
    public_functions,
)
from support import ROOT, bngen_here, run, tool


@pytest.fixture(scope="module")
def go(bare_environment):
    """Always offline. -O0 only saves time."""
    tool("go")
    settings = {"GOPROXY": "off", "GOFLAGS": "-buildvcs=false", "CGO_CFLAGS": "-O0 -g0"}

    def command(folder, *arguments, **changes):
        return run("go", *arguments, cwd=folder, env=bare_environment | settings | changes)

    return command


def example_with(folder, module, *programs):
    """A copy of the example, with the module where it expects it and more programs beside it."""
    leftovers = shutil.ignore_patterns("out", "vendor")
    project = shutil.copytree(ROOT / "examples/go", folder / "example", ignore=leftovers)
    shutil.copytree(module, project / "out/go")
    for name in programs:
        (project / name).mkdir()
        shutil.copy(CONSUMERS / f"{name}.go", project / name)
    return project


@pytest.fixture(scope="module")
def project(library, go, tmp_path_factory):
    """The example, built from only what `go mod vendor` keeps of the module."""
    project = example_with(tmp_path_factory.mktemp("go"), library(*ETHEREUM) / "go", "vectors")
    go(project, "mod", "vendor")
    shutil.rmtree(project / "out")
    go(project, "build", "-o", "bin/", "./...")
    return project


def test_the_example(project):
    assert run(project / "bin/example").stdout == EXAMPLE_OUTPUT


def test_public_vectors(project):
    check_vectors(project / "bin/vectors")


def test_the_module_passes_vet_and_gofmt(project, library, go):
    go(project, "vet", "./...", "bngen.invalid/alt_bn128")
    modules = [library(*arguments) / "go" for arguments in (ETHEREUM, SM9, SMALLEST)]
    assert run(tool("gofmt"), "-d", ROOT / "examples/go", CONSUMERS, *modules).stdout == ""


@pytest.mark.verify_tier
def test_the_module_passes_its_own_tests(library, go):
    done = go(library(*SMALLEST) / "go", "test", "-v", "-vet=off")
    assert "--- PASS: TestPairings" in done.stdout


@pytest.mark.parametrize("arguments", [ETHEREUM, SM9, SMALLEST], ids=["ethereum", "sm9", "toy"])
def test_every_c_function_is_wrapped(library, arguments):
    folder = library(*arguments)
    code = "".join(path.read_text() for path in folder.glob("go/*.go"))
    assert public_functions(folder) <= set(re.findall(rf"\bC\.{arguments[1]}_(\w+)\(", code))


def test_no_file_is_taken_for_another_platform(library, go):
    folder = library(*TOY, "--target", "riscv64", "--optimize", "size", "--prefix", "main")
    assert (folder / "main_riscv64.c").exists()
    package = json.loads(go(folder / "go", "list", "-json").stdout)
    assert (package["Name"], package["ImportPath"]) == ("main_bn", "bngen.invalid/main_bn")
    assert len(package["CFiles"] + package["SFiles"]) == len([*folder.glob("*.[cS]")])
    assert "IgnoredOtherFiles" not in package


def test_a_prefix_that_cgo_misreads_is_refused(tmp_path):
    done = bngen_here(*SMALLEST, "--prefix", "struct_a", "-o", tmp_path / "out")
    assert done.returncode == 2
    assert "cgo cannot name a symbol that starts with struct_" in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.verify_tier
def test_two_curves_in_one_program(library, go, tmp_path):
    project = example_with(tmp_path, library(*ETHEREUM) / "go", "two_curves")
    shutil.copytree(library(*SMALLEST) / "go", project / "toy")
    toy = "bngen.invalid/toy"
    go(project, "mod", "edit", "-require", f"{toy}@v0.0.0", "-replace", f"{toy}=./toy")
    assert go(project, "run", "./two_curves").stdout == "true\n" * 4


@pytest.mark.verify_tier
@pytest.mark.parametrize("arguments", VARIANTS)
def test_other_libraries(library, go, arguments):
    module = library(*arguments) / "go"
    assert run(tool("gofmt"), "-d", module).stdout == ""
    go(module, "vet")
    assert "--- PASS: TestPairings" in go(module, "test", "-v").stdout
