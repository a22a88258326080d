"""Undoes what word processors, web pages and PDF readers do to plain text."""

import unicodedata

DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe63"
SINGLE_QUOTES = "\u2018\u2019\u201a"
DOUBLE_QUOTES = "\u201c\u201d\u201e"
# Those of no width too: to drop one could join two numbers.
SPACES = "".join(map(chr, (0xA0, *range(0x2000, 0x200C), 0x202F, 0x205F, 0x2060, 0x3000, 0xFEFF)))

_FULL_WIDTH_OFFSET = 0xFEE0
# Not NFKC, which would turn a superscript into a plain digit, and so 2^62 into 262.
_PLAIN = str.maketrans(
    dict.fromkeys(DASHES, "-")
    | dict.fromkeys(SINGLE_QUOTES, "'")
    | dict.fromkeys(DOUBLE_QUOTES, '"')
    | dict.fromkeys(SPACES, " ")
    | {chr(code + _FULL_WIDTH_OFFSET): chr(code) for code in range(ord("!"), ord("~") + 1)}
)


def plain(text: str) -> str:
    """With ASCII for typographic dashes, quotes and spaces, and for full-width characters."""
    return text.translate(_PLAIN)


def one_line(text: str) -> str:
    """Plain, with single spaces between its words and none around them."""
    return " ".join(plain(text).split())


def described(character: str) -> str:
    """For a message. One that is not ASCII may be invisible or look like another, so is named."""
    if character.isascii():
        return repr(character)
    if unicodedata.category(character) == "Cs":
        return "a byte that is not text in this locale; use a UTF-8 locale, or type it in ASCII"
    return f"{character!r} ({unicodedata.name(character, f'U+{ord(character):04X}').lower()})"
