from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field

from bngen.tomlfile import folded_keys, read_toml, validated

TEXT = '# β\n[a]\nu = "1"\n'


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), *(("\ufeff", f"utf-{form}") for form in ("8", "16-le", "16-be", "32-le"))],
)
def test_encodings_and_line_ends(tmp_path, mark, encoding, line_end):
    (tmp_path / "a.toml").write_bytes((mark + TEXT.replace("\n", line_end)).encode(encoding))
    assert read_toml(tmp_path / "a.toml") == {"a": {"u": "1"}}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"[a]\r\n\r\nu = \r\nb = 1", ", line 3: malformed TOML: Invalid value, in 'u ='"),
        (b"[a]\nu = [1,\n", ", line 2: malformed TOML"),
        (b"[a]\nu = 1\nu = 2\n", ", line 3: malformed TOML"),
        (b"[a]\n# Thom\xe9\n", ", line 2: not valid UTF-8"),
        (b"[a]\nu = " + b"9" * 5000, ", line 2: the number is too large"),
        (b"u = " + b"[" * 5000, ": malformed TOML"),
        ("[a]".encode("utf-16-le"), ": not a text file"),
        (b"#" * 2**21, ": the file is too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_contents(refusal, tmp_path, data, cause):
    (tmp_path / "a.toml").write_bytes(data)
    assert f"a.toml{cause}" in refusal(read_toml, tmp_path / "a.toml")


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("a\u00a0=\u2009\u22121", {"a": -1}),
        ("a = [\u201cit's # b\u201d, \u2018c\\d\u2019]", {"a": ["it's # b", "c\\d"]}),
        ("a = \u201eb\u201c # it's\nc = True\nd = [FALSE]", {"a": "b", "c": True, "d": [False]}),
        ('a = "\u201cTrue\u201d\\"\u00a0"', {"a": '\u201cTrue\u201d"\u00a0'}),
        ("a = " + "'" * 3 + "\n' True\n" + "'" * 4, {"a": "' True\n'"}),
        ('a = """\\\n" True\\""" TRUE"""', {"a": '" True""" TRUE'}),
    ],
)
def test_typography_is_mended_only_outside_strings(tmp_path, text, table):
    (tmp_path / "a.toml").write_text(text, "utf-8")
    assert read_toml(tmp_path / "a.toml") == table


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("```toml", "remove the lines of the code fence"),
        ("a = 0,25", "write a decimal point"),
        *((f"a = 8{mark}192", "separate digits with _") for mark in ", '\u202f"),
        ('u = "3 \\cdot 2"', "between single quotes"),
        ('a = "b\u201d', "use straight quotes"),
        ("u = -(2^62 + 1)", "put the value in quotes"),
        ("u = 2⁶² + 1", "put the value in quotes"),
        ("twist = D", "put the value in quotes"),
        ("xi = [2^3, 1]", "put each expression in quotes"),
        ("u: 5", "write = after a key"),
        ("β = -1", "replace 'β' (greek small letter beta)"),
    ],
)
def test_a_malformed_line_gets_its_fix(refusal, tmp_path, line, fix):
    (tmp_path / "a.toml").write_text(f"[a]\n{line}\nb = 1\n", "utf-8")
    message = refusal(read_toml, tmp_path / "a.toml")
    assert "line 2" in message and fix in message


def test_keys_are_folded_and_values_are_not(refusal):
    assert folded_keys({"A-b": [{"C": "D-e"}]}, "t") == {"a_b": [{"c": "D-e"}]}
    assert "'a-b' and 'A_B' are one key" in refusal(folded_keys, {"x": {"a-b": 1, "A_B": 2}}, "t")
    assert "is no key" in refusal(folded_keys, {"a\x1b": 1}, "t")


def test_unreadable_paths(refusal, tmp_path):
    assert "a.toml: No such file" in refusal(read_toml, tmp_path / "a.toml")
    assert "it is a directory" in refusal(read_toml, tmp_path)


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Instruction(Table):
    op: Literal["add", "mul_wide"] = "add"
    latency: int = Field(1, gt=0)
    tied: dict[str, str] = Field({}, alias="tied-to")


class Target(Table):
    insn: dict[str, Instruction] = Field({})
    spare: Annotated[Instruction, "note"] | None = None
    order: tuple[Instruction, ...] = ()
    either: dict[str, str | Instruction] | None = None


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"isnn": {}}, "unknown key 'isnn'; did you mean 'insn'?"),
        ({"zzz": {}}, "unknown key 'zzz'; the keys are insn, spare, order, either"),
        ({"insn": {"op": {"latncy": 1}}}, "insn.op: unknown key 'latncy'; did you mean 'latency'?"),
        ({"spare": {"tied": {}}}, "spare: unknown key 'tied'; did you mean 'tied-to'?"),
        ({"order": [{}, {"opp": 1}]}, "order[1]: unknown key 'opp'; did you mean 'op'?"),
        ({"either": {"a": {"opp": 1}}}, "either.a: unknown key 'opp'; did you mean 'op'?"),
        ({"insn": {"a\nb": 1}}, "insn.'a\\nb': expected a table"),
        ({"spare": {"tied-to": {"r": 1}}}, "spare.tied-to.r: expected a string"),
        ({"spare": {"latency": 0}}, "spare.latency: input should be greater than 0"),
        (
            {"spare": {"op": "mulwide"}},
            "spare.op: expected 'add' or 'mul_wide', not 'mulwide'; did you mean 'mul_wide'?",
        ),
        ([], "expected a table"),
    ],
)
def test_validation_errors(refusal, data, message):
    assert refusal(validated, Target, data, "t.toml") == f"t.toml: {message}"


def test_valid_data():
    assert validated(Target, {"insn": {"a": {"latency": 3}}}, "t.toml").insn["a"].latency == 3
