"""What each string of a target file may hold, so that it stays where the templates put it."""

import re
from typing import Annotated

from pydantic import AfterValidator

from bngen.tomlfile import quoted
from bngen.tomltypes import limited, lower_case
from bngen.typography import plain

_OPERAND = r"defined +\w+|[A-Za-z_]\w* *\([\w ]*\)|\w+"
_TERM = r"[ !+-]*0 *"
_FLAT_TEST = rf"{_TERM}(?:(?:&&|\|\||[=!<>]=|<<|>>|[&|<>+-]){_TERM})*"


def hyphenated(name: str) -> str:
    return lower_case(name).replace("_", "-")


def _whole_test(condition: str) -> str:
    """Templates put brackets around a condition, which it must not be able to close."""
    rest, brackets = re.sub(_OPERAND, "0", condition), 1
    while brackets:
        rest, brackets = re.subn(rf"\({_FLAT_TEST}\)", "0", rest)
    if not re.fullmatch(_FLAT_TEST, rest):
        raise ValueError(f"{quoted(condition)} is no whole test; check its brackets and operators")
    return condition


TargetName = Annotated[
    str,
    limited(
        r"[a-z][a-z0-9]*(-[a-z0-9]+)*",
        "words of ASCII letters and digits between hyphens, with a letter first",
        tidy=hyphenated,
    ),
]
"""Part of file names, symbols, macros, C strings and command lines."""

Architecture = Annotated[
    str, limited(r"[a-z0-9][a-z0-9-]*", "ASCII letters, digits and -", tidy=hyphenated)
]

Description = Annotated[
    str,
    limited(
        r"([A-Za-z0-9][A-Za-z0-9 ,.:;()'+=/_-]*)?",
        "ASCII letters and digits, then also spaces and , . : ; ( ) ' + = / _ -",
        longest=200,
    ),
]
"""Safe in any comment, in a string between double quotes, and in a cell of a Markdown table."""

Identifier = Annotated[
    str,
    limited(
        r"[a-z][a-z0-9_]*", "ASCII letters, digits and _, with a letter first", tidy=lower_case
    ),
]

Label = Annotated[str, limited(r"[a-z0-9_.]+", "ASCII letters, digits, _ and .", tidy=lower_case)]
"""An instruction's name in the file. Only messages and the manifest have it."""

RegisterName = Annotated[
    str, limited(r"[$%]?[A-Za-z0-9_]+", "ASCII letters, digits and _, after $ or % if need be")
]
"""Of a register or a flag. Instructions and comments have it as it is typed."""

Condition = Annotated[
    str,
    limited(
        r"[A-Za-z0-9_ !&|=<>()+-]+",
        "a preprocessor test of names, numbers and ! & | = < > ( ) + -",
        longest=500,
    ),
    AfterValidator(_whole_test),
]

Code = Annotated[str, limited(r"(?s).*", "assembly", longest=1 << 16, tidy=plain)]
"""Copied into the library. Whoever builds that trusts it as they trust any source file."""
