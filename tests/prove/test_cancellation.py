"""The terms that the lane prover takes a cancelling sum to have."""

from bngen_prove.lanes.cancellation import cancelling_sums
from bngen_prove.lanes.graph import INPUT, Graph


def karatsuba(subtracted):
    """The four limbs, and the terms of (a + c)(b + d) less some of a·b and c·d."""
    graph = Graph(factor_bits=32)
    a, b, c, d = limbs = [graph.node(INPUT, j, 0) for j in range(4)]
    outer = {"ab": graph.product(a, b), "cd": graph.product(c, d)}
    total = graph.product(graph.add(a, c), graph.add(b, d))
    for name in subtracted:
        total = graph.sub(total, outer[name])
    return limbs, cancelling_sums(graph, graph.live([total, *outer.values()]), ())[total]


def test_karatsubas_middle_product_leaves_the_cross_terms():
    (a, b, c, d), terms = karatsuba(["ab", "cd"])
    assert terms == {(a, d): 1, (b, c): 1}


def test_a_product_that_is_subtracted_twice_stays_negative():
    (a, b, c, d), terms = karatsuba(["ab", "ab", "cd"])
    assert terms == {(a, d): 1, (b, c): 1, (a, b): -1}
