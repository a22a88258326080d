import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bngen.curve import parse_integer
from bngen.errors import InputError


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-(2^62 + 2^55 + 1)", -(2**62 + 2**55 + 1)),
        ("-2^2", -4),
        ("(-2)**3", -8),
        ("2^3^2", 512),
        ("2*3^2-4-5", 9),
        ("2 * -3 - -1", -5),
        (" +0XfF_ff\n", 65535),
        ("1_000 + 010", 1010),
        ("2^255 − 19", 2**255 - 19),
        ("\u2013(2⁶² + 2⁵⁵ + 1)", -(2**62 + 2**55 + 1)),
        ("-2² + (1 + 2)³ + 2^3² + 2⁶⁻²", -4 + 27 + 512 + 16),
        ("3\u00b72^{10} + 5 \u00d7 7 + 2\u22c52", 3111),
        (r"\( -\bigl(3\cdot2^{6+2} \times 5\bigr)\,+\,1 \)", -3839),
        (r"$$\mathtt{0x6882F5C030B0A801}$$,", 0x6882F5C030B0A801),
        ("\u201c2^62\u00a0+\u200b1\u201d", 2**62 + 1),
        ("\uff12\uff3e\uff16\uff12", 2**62),
        *((f"1{x}868{x}033^3", 1868033**3) for x in (*"_ ,.'\u2009\u202f\u2019", r"\,", "{,}")),
        ("0x60000000 0058F98A", 0x600000000058F98A),
        ("0x1 0000\n0001 + 1", 2**32 + 2),
        ("2^256 - 2549", 2**256 - 2549),
        ("(256) + 1", 257),
        ("-257", -257),
        ("(-1)^(2^4000 + 1)", -1),
        pytest.param(str(2**4096 - 1), 2**4096 - 1, id="4096 bits"),
        pytest.param("1+" * 4000 + "1", 4001, id="long sum"),
    ],
)
def test_value(text, value):
    assert parse_integer(text) == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("9^9^9", "too large"),
        ("(-2)^2^8000", "too large"),
        ("2^8000*2^8000", "too large"),
        ("9" * 5000, "too large"),
        ("0x" + "f" * 5000, "too large"),
        ("1" * 10**6, "too long"),
        ("(" * 3000 + "1" + ")" * 3000, "nested too deeply"),
        ("-" * 3000 + "1", "nested too deeply"),
        ("1^" * 3000 + "1", "nested too deeply"),
        ("2^-1", "negative exponent"),
        (" ", "empty"),
        ("(1", "expected ')', found the end"),
        *((text, "may not be one integer") for text in ("1 2", "12,34", "1.234", "1,234 567")),
        ("1234,567", "may not be one integer"),
        ("0x10 20", "may not be one integer"),
        ("4/2", "found '/'"),
        ("1.5", "'1.5' may not be one integer"),
        ("1e9", "found '1e9'"),
        ("\u2212(262 + 255 + 1)", "write 2^62, or (262) if you mean that number"),
        ("2 127 - 1", "write 2^127"),
        ("2\u200b62 + 1", "write 2^62"),
        ("3\u00b72189 + 1", "write 2^189"),
        ("2⁶ ²", "found '²' (superscript two)"),
        ("2⁶2", "found '2'"),
        ("2⁶^2", "found '^'"),
        ("2⁻¹", "negative exponent"),
        ("2₆₂", "subscript six"),
        ("½", "vulgar fraction one half"),
        ("2^62\u00ad1", "soft hyphen"),
        ("2\udce2", "not text in this locale"),
        ("2^{62)", "expected '}'"),
        ("3(2^5)", "expected one of + - * ^, found '('"),
        (r"\frac{4}{2}", "frac"),
        ("2^62 + ...", "found '.'"),
        ("6882F5C030B0A801", "put 0x before it"),
        ("u = 5", "an equation for 'u'"),
        ("abs(1)", "found 'abs'"),
    ],
    ids=lambda text: text[:20],
)
def test_refusal(refusal, text, cause):
    assert cause in refusal(parse_integer, text)


def test_only_the_labels_given_may_lead(refusal):
    assert parse_integer("$U$ := $5$", ["u"]) == 5
    assert "an equation for 'v'" in refusal(parse_integer, "v = 1868033", ["u"])
    assert "an equation for '6u+2'" in refusal(parse_integer, "6u+2 = 32", ["u"])
    assert "found '='" in refusal(parse_integer, "u = 2^2 = 5", ["u"])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("0123x_+-*^() \n{}$\\,.'=²⁻\u00a0\x1b", max_size=12))
def test_any_text_gives_an_integer_or_one_line(text):
    try:
        assert type(parse_integer(text)) is int
    except InputError as error:
        assert str(error).isprintable()
