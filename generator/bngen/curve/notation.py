"""Turns a number as papers, LaTeX and web pages print it into plain tokens."""

import re
import unicodedata
from collections.abc import Collection

from bngen.errors import InputError
from bngen.tomlfile import quoted
from bngen.typography import one_line

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾"
_LOWERED = str.maketrans(_RAISED, "0123456789+-()")

_REWRITES = (
    # Between double quotes, TOML reads the start of \times as a tab.
    (r"\\(?:cdot|times|ast)(?![a-z])|\times|[\u00b7\u00d7\u2022\u2062\u2217\u2219\u22c5]", "*"),
    (r"\\(?:left|right|[bB]igg?[lr]?|q?quad|displaystyle)(?![a-z])|\\[,;:! ]|~", " "),
    (r"\\(?:math|text)(?:tt|rm|sf|bf)?\s*(?=\{)", ""),
    (r"\{,\}", ","),
)
# A pair of marks around the whole, or the end of the sentence that it stood in.
_WRAPPING = re.compile(
    r"""\${1,2}([^$]*)\${1,2}|(["'`])(.*)\2|\\\((.*)\\\)|\\\[(.*)\\\]|(.*[^.,;])[.,;]"""
)
_MOST_WRAPPINGS = 5
_LABEL = re.compile(r"([^=]*?) ?:?=(.*)")
_TOKEN = re.compile(
    rf"0[xX]\w+(?:[ '][0-9a-fA-F]+\b)*|[0-9]\w*(?:[ ,.'][0-9]\w*)*|\\?\w+|[{_RAISED}]+|\*\*|\S",
    re.ASCII,
)
_GROUPED = re.compile(
    r"[1-9][0-9]{0,2}([ ,'])[0-9]{3}(?:\1[0-9]{3})*|[1-9][0-9]{0,2}(?:\.[0-9]{3}){2,}|"
    + "|".join(rf"0[xX]\w{{1,{size}}}(?:[ ']\w{{{size}}})+" for size in (4, 8, 16))
)
_FLATTENED_POWER = re.compile(r"2( ?)([1-9][0-9]{0,3})")


def tokens_of(text: str, labels: Collection[str]) -> list[str]:
    """Numbers without separators, operators, brackets, and whatever else the text holds."""
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text = _unwrapped(one_line(text))
    if labelled := _LABEL.fullmatch(text):
        _check_label(_unwrapped(labelled[1]), labels)
        text = _unwrapped(labelled[2].strip())
    tokens = _TOKEN.findall(text)
    _refuse_flattened_powers(tokens)
    return [_ungrouped(token) for token in tokens]


def exponent_in(token: str) -> list[str]:
    """The tokens of a superscript, or none if `token` is not one."""
    return _TOKEN.findall(token.translate(_LOWERED)) if token[:1] in _RAISED else []


def _unwrapped(text: str) -> str:
    for _ in range(_MOST_WRAPPINGS):
        if wrapped := _WRAPPING.fullmatch(text):
            text = wrapped[wrapped.lastindex or 0].strip()
    return text


def _check_label(label: str, labels: Collection[str]) -> None:
    """Another letter may stand for another quantity, such as v where u = v^3."""
    if unicodedata.normalize("NFKC", label).lower() not in labels:
        raise InputError(f"an equation for {quoted(label)}; give this value alone, with no '='")


def _refuse_flattened_powers(tokens: list[str]) -> None:
    """Copied from a PDF, 2^448 - 2^224 - 1 becomes 2448 - 2224 - 1, which is prime as well."""
    has_power = any(token in ("^", "**") or exponent_in(token) for token in tokens)
    is_sum = any(token in ("+", "-") for token in tokens[1:])
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        power = _FLATTENED_POWER.fullmatch(token)
        if power and (power[1] or (is_sum and not has_power and (before, after) != ("(", ")"))):
            raise InputError(
                f"ambiguous: {quoted(token)} looks like a power that lost its superscript; "
                f"write 2^{power[2]}, or (2{power[2]}) if you mean that number"
            )


def _ungrouped(token: str) -> str:
    digits = re.sub(r"[ ,.']", "", token)
    if not digits or digits == token:
        return token
    if not _GROUPED.fullmatch(token):
        raise InputError(
            f"ambiguous: {quoted(token)} may not be one integer; "
            "remove the separators if it is, or else put an operator between its parts"
        )
    return digits
