"""Finds the sums whose terms cancel, as in 27a = 32a − 4a − a or in Karatsuba's method, and whose
ranges are thus narrower than their operands' ranges would say."""

from collections.abc import Container

from bngen_prove.lanes.graph import ADD, HIGH, LOW, PRODUCT, SUB, TIMES, Graph, Node

Factors = tuple[Node, Node]
Terms = dict[Node | Factors, int]
"""A linear combination of nodes, and of products of two."""


def cancelling_sums(graph: Graph, live: list[Node], kept: Container[Node]) -> dict[Node, Terms]:
    """Each as a sum of products or columns, of `kept` nodes, and of those that are not sums."""
    nodes, forms, cancelling = graph.nodes, _multiplied_out(graph, live), dict[Node, Terms]()
    products: set[Node] = set()
    for node in live:
        kind, a, b = nodes[node]
        if kind == PRODUCT or (kind in (LOW, HIGH) and a in products):
            products.add(node)
        elif kind == TIMES and node not in kept:
            forms[node] = {x: k << b for x, k in forms.get(a, {a: 1}).items()}
        elif kind == SUB or (kind == ADD and not _extends_column(a, b, products, forms)):
            form = dict(forms.get(a, {a: 1}))
            for x, k in forms.get(b, {b: 1}).items():
                added = k if kind == ADD else -k
                if form.get(x, 0) * added < 0:
                    cancelling[node] = form
                if total := form.pop(x, 0) + added:
                    form[x] = total
            if node not in kept:
                forms[node] = form
    return cancelling


def _multiplied_out(graph: Graph, live: list[Node]) -> dict[Node, Terms]:
    """Each (a + c)(b + d) whose a·b and c·d are computed too, and those two."""
    nodes, forms = graph.nodes, dict[Node, Terms]()
    products = {_factors(*nodes[x][1:]): x for x in live if nodes[x][0] == PRODUCT}
    for (x, y), node in products.items():
        if nodes[x][0] == nodes[y][0] == ADD:
            (_, a, c), (_, b, d) = nodes[x], nodes[y]
            ab, cd, ad, cb = terms = _factors(a, b), _factors(c, d), _factors(a, d), _factors(c, b)
            for pair in ((ab, cd), (ad, cb)):
                if all(it in products for it in pair):
                    forms |= {products[it]: {it: 1} for it in pair}
                    forms[node] = {it: terms.count(it) for it in terms}
    return forms


def _factors(a: Node, b: Node) -> Factors:
    return (a, b) if a < b else (b, a)


def _extends_column(a: Node, b: Node, products: Container[Node], sums: Container[Node]) -> bool:
    """A column of one product may also be a term of a sum, as is the lowest of a square."""
    return (a in products or b in products) and a not in sums and b not in sums
