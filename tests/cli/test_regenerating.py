"""`--check`, `bngen regenerate`, and the Python API that does the same."""

import json
import shutil

import pytest

import bngen
from support import ROOT, bngen_here

FIELD = "field", "f", "--modulus", "2^127 - 1", "--target", "c64"


def contents(directory):
    files = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory): path.read_bytes() for path in files}


@pytest.fixture
def out(library, tmp_path):
    return shutil.copytree(library(*FIELD), tmp_path / "out")


def change_manifest(directory, change):
    path = directory / "manifest.json"
    record = json.loads(path.read_text())
    change(record)
    path.write_text(json.dumps(record))


def test_check_passes_beside_a_users_files_and_other_line_ends(out):
    (out / "notes.txt").write_text("mine")
    for path in (out / "f.h", out / "manifest.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    before = contents(out)
    for command in ((*FIELD, "-o", out), ("regenerate", out)):
        done = bngen_here(*command, "--check")
        assert (done.returncode, done.stdout) == (0, "") and "up to date" in done.stderr
    assert contents(out) == before


def test_check_names_each_kind_of_stale_file_and_writes_nothing(out):
    (out / "f.h").write_text("mine")
    (out / "f_words.h").unlink()
    before = contents(out)
    done = bngen_here(*FIELD, "-o", out, "--check")
    assert done.returncode == 1
    assert done.stdout == f"{out}/f.h was edited\n{out}/f_words.h is missing\n"
    done = bngen_here("regenerate", out, "--target", "c32", "--check", "--json")
    stale = json.loads(done.stdout)["stale"]
    assert (stale["f_c64.c"], stale["Makefile"]) == ("is no longer generated", "is out of date")
    assert done.returncode == 1 and contents(out) == before


def test_check_creates_no_folder(tmp_path):
    assert bngen_here(*FIELD, "-o", tmp_path / "absent", "--check").returncode == 1
    assert not list(tmp_path.iterdir())


def test_regenerating_needs_only_the_manifest(tmp_path):
    """Of a curve that hides a built-in one and whose values are not the derived ones."""
    (tmp_path / "curves.toml").write_text(
        '[sm9]\nu = -1\ntwist = "D"\nb = 2\ng1 = {x = -1, y = -1}'
    )
    (tmp_path / "core.toml").write_text('format = 1\nname = "core"\nextends = "cortex-m4"\n')
    out, files = tmp_path / "out", (tmp_path / "core.toml", tmp_path / "curves.toml")
    options = {"targets": [files[0]], "curves": files[1], "prefix": "Own", "optimize": "size"}
    assert bngen.generate("sm9", out, **options, packages=["go"]).inputs == files
    original = contents(out)
    for path in (*files, *(out / name for name in original if name.name != "manifest.json")):
        path.unlink()
    assert bngen_here("regenerate", out).returncode == 0
    assert contents(out) == original

    other = bngen.regenerate(out, output=tmp_path / "other", targets=["CORE", "c32"], packages=[])
    assert (other.targets, other.prefix) == (("core", "c32"), "Own")
    assert other.inputs == (out / "manifest.json",) and not (other.directory / "go").exists()
    assert contents(out) == original
    assert bngen_here("regenerate", out, "--no-packages").returncode == 0
    assert not (out / "go").exists()


def test_other_targets_give_what_generate_would(library, out):
    (out / "notes.txt").write_text("mine")
    assert bngen_here("regenerate", out, "--target", "c32").returncode == 0
    (out / "notes.txt").unlink()
    assert contents(out) == contents(library(*FIELD[:-1], "c32"))


def test_a_manifest_from_before_packages_is_read(out):
    change_manifest(out, lambda record: record["options"].pop("packages"))
    assert set(bngen.regenerate(out, check=True).stale) == {"manifest.json"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: m.update(format=2), "newer bngen"),
        (lambda m: m.pop("bngen_version"), "not a manifest of bngen's"),
        (lambda m: m.pop("options"), "'options' is missing"),
        (lambda m: m.update(prefix="../up"), "not a C identifier"),
        (lambda m: m["field"].update(name="a */ b"), "no field name"),
        (lambda m: m["field"].update(p="9"), "composite"),
        (
            lambda m: m.update(kind="curve", curve={"name": "x", "u": "1", "p": "5", "r": "3"}),
            "of u",
        ),
        (lambda m: m["options"].update(targets=[str(ROOT / "targets/c32.toml")]), "not describe"),
        (lambda m: m["options"].update(packages=["cobol"]), "no package is named 'cobol'"),
        (lambda m: m["files"].update({"../up": "0"}), "leads outside"),
    ],
)
@pytest.mark.parametrize("check", [[], ["--check"]], ids=["write", "check"])
def test_a_bad_manifest_is_refused(out, change, cause, check):
    change_manifest(out, change)
    before = contents(out)
    done = bngen_here("regenerate", out, *check)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and cause in line and "manifest.json" in line
    assert contents(out) == before


@pytest.mark.parametrize(
    ("prefix", "warning"), [("m", "hide the system's"), ("f_c32", "'f' that has c32")]
)
def test_a_prefix_that_may_clash_warns(tmp_path, prefix, warning):
    result = bngen.generate_field("f", tmp_path, modulus=3, targets=["c32"], prefix=prefix)
    assert [warning in text for text in result.warnings] == [True]


def test_a_folder_that_is_no_library(tmp_path):
    assert "has no manifest.json" in bngen_here("regenerate", tmp_path).stderr
    (tmp_path / "manifest.json").write_text("<<<<<<< HEAD")
    assert "malformed JSON" in bngen_here("regenerate", tmp_path).stderr


def test_the_api_writes_what_the_command_does_and_prints_nothing(library, tmp_path, capfd):
    result = bngen.generate("toy", tmp_path, u=-1, targets="c32")
    assert capfd.readouterr() == ("", "")
    assert contents(tmp_path) == contents(library("generate", "toy", "--u=-1", "--target", "c32"))
    assert set(result.files) == {tmp_path / name for name in contents(tmp_path)}
    assert set(result.sources) == set(tmp_path.glob("*.[cS]"))
    assert (result.name, result.targets, result.inputs, result.stale) == ("toy", ("c32",), (), {})
    assert result.warnings


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"optimize": "fast"}, "speed or size"),
        ({"packages": ["java"]}, "rust, go, zephyr"),
        ({"check": True, "force": True}, "writes nothing"),
    ],
)
def test_the_api_raises_input_error(tmp_path, options, cause):
    with pytest.raises(bngen.InputError, match=cause):
        bngen.generate("bn158", tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())
