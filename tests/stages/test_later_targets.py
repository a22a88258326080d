"""Built-in targets that came after the first release, beside users' files that are older."""

import json

import pytest

import bngen
from bngen.curve import load_field
from bngen.driver.platforms import resolve_targets
from bngen.errors import InputError
from bngen.machine.targets import is_builtin, load_target
from bngen.request import Request
from support import bngen_here

AVX2, AVX512, IFMA = "x86-64-avx2", "x86-64-avx512", "x86-64-ifma"
WORDS = ["x86-64-adx", "x86-64-bmi2", "x86-64"]


def users_file(path, name, *features):
    path.write_text(
        f'format = 1\nname = "{name}"\nextends = "x86-64-adx"\n'
        f"cpu_features = {json.dumps(features)}\n[tuning]\nbatch = 2\n"
    )
    return str(path)


def on_x86(*names):
    targets = resolve_targets(Request(load_field("f", "3"), "f", names).chosen_targets)
    return [x.name + "*" * (not is_builtin(x)) for x in targets if x.architecture == "x86-64"]


def test_the_order_of_dispatch_is_not_that_of_the_options():
    assert on_x86("auto") == on_x86(AVX2, "auto") == [IFMA, AVX512, AVX2, *WORDS]


@pytest.mark.parametrize(
    ("name", "features", "before_words"),
    [
        ("mine", "bmi2 adx avx2", [IFMA, "mine*"]),
        ("mine", "bmi2 adx avx512f", [IFMA, "mine*"]),
        ("mine", "bmi2 avx2 fma", [IFMA, "mine*"]),
        ("mine", "bmi2 adx avx2 fma", [IFMA, "mine*", AVX512, AVX2]),
        (AVX2, "bmi2 adx avx2", [IFMA, f"{AVX2}*"]),
        (AVX512, "bmi2 adx avx512f avx512dq", [IFMA, f"{AVX512}*", AVX2]),
    ],
)
def test_auto_leaves_a_users_target_its_name_and_processors(tmp_path, name, features, before_words):
    mine = users_file(tmp_path / "mine.toml", name, *features.split())
    assert on_x86("auto", mine) == [*before_words, *WORDS]


def test_a_built_in_target_that_is_asked_for_by_name_does_not_give_way(tmp_path):
    with pytest.raises(InputError, match="two different targets are named"):
        on_x86(AVX2, users_file(tmp_path / "mine.toml", AVX2, "avx2"))


def test_a_file_with_no_suffix_hides_only_a_later_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (AVX2, "c64"):
        users_file(tmp_path / name, "mine", "avx2")
    (tmp_path / "child.toml").write_text(f'format = 1\nname = "child"\nextends = "{AVX2}"')
    assert load_target(AVX2).name == "mine" and load_target("child.toml").batch == 2
    assert load_target("c64").name == "c64"
    assert on_x86("auto") == [IFMA, AVX512, AVX2, *WORDS]


def test_a_users_target_of_a_later_name_is_recorded_regenerated_and_proved(tmp_path):
    mine, out = tmp_path / "mine.toml", tmp_path / "out"
    users_file(mine, AVX2, "bmi2", "adx", "avx2")
    bngen.generate_field("f", out, modulus=2**61 - 1, targets=["auto", mine])
    mine.unlink()
    manifest = json.loads((out / "manifest.json").read_text())
    assert manifest["user_targets"][AVX2]["tuning"]["batch"] == 2
    assert [x["target"] for x in manifest["backends"] if not x["builtin"]] == [AVX2]
    assert not bngen.regenerate(out, check=True).stale
    assert bngen_here("prove", out, "--target", AVX2).returncode == 0


@pytest.mark.parametrize(("name", "modulus"), [(AVX2, 2**127 - 1), ("wasm32", 101)])
def test_a_target_that_is_fitted_to_the_prime_is_still_built_in(tmp_path, name, modulus):
    bngen.generate_field("f", tmp_path, modulus=modulus, targets=[name])
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert manifest["backends"][0]["builtin"] and not manifest["user_targets"]
