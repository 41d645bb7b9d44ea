import math
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semparse.grammar.logic.reading import read_term
from semparse.learn.evaluation import causes
from semparse.learn.evaluation.drawing import draw_tree, form_tree, walk
from semparse.learn.evaluation.plots import HEIGHT, WIDTH, line_plot
from semparse.learn.evaluation.statistics import Z, correlation_interval, pearson, share_interval
from semparse.learn.model import Branch


@pytest.mark.parametrize(("right", "count"), [(0, 5), (1, 4), (247, 280), (50, 50)])
def test_a_shares_interval_holds_the_shares_that_a_score_test_accepts(right, count):
    shares = np.linspace(0, 1, 100_001)
    accepted = shares[np.abs(right / count - shares) <= Z * np.sqrt(shares * (1 - shares) / count)]
    assert share_interval(right / count, count) == pytest.approx((accepted[0], accepted[-1]), abs=2e-5)


def test_a_correlations_interval_holds_the_truth_nineteen_times_in_twenty():
    samples = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], (1000, 30))
    intervals = [correlation_interval(pearson(*sample.T), 30) for sample in samples]
    assert 930 < sum(low < 0.7 < high for low, high in intervals) < 970


@pytest.mark.parametrize(
    ("predicted", "cause"),
    [
        ("f(c, g(h(a), b))", causes.ORDER),
        ("f(h(g(a, b)), c)", causes.NESTING),
        ("f(g(h('a'), b), 2)", causes.LEAF),
        ("f(k(h(a), b), c)", causes.PREDICATE),
        ("f(g(a, b), c)", causes.MISSING),
        ("f(g(h(a), b), c, d)", causes.EXTRA),
        ("k(c)", causes.SEVERAL),
    ],
)
def test_a_difference_gets_the_mildest_name_that_fits(predicted, cause):
    assert causes.difference(read_term("f(g(h(a), b), c)"), read_term(predicted)) == cause


def test_each_reason_for_no_parse_is_told_apart(home, grammar):
    divider = grammar('start: "a" "b"  // => /(1, 0)', executor="arithmetic")
    errors = [divider.parse(text).error for text in ("c", "a", "a b")]
    errors.append(home.parse("quarterly penguin dividends plummeted").error)
    have = list(map(causes.why_unparsed, errors))
    assert have == [causes.UNKNOWN_WORDS, causes.NO_PARSE, causes.NOT_EXECUTABLE, causes.DECLINED]


def test_a_forms_tree_names_its_variables():
    nodes = [(node.meaning, depth) for node, depth, _ in walk(form_tree(read_term(r"f(\a. g(a, 'x'), [1])")))]
    assert nodes == [("f", 0), ("λx", 1), ("g", 2), ("x", 3), ("'x'", 3), ("[]", 1), ("1", 2)]


LABELS = st.text("ab灯", min_size=1, max_size=50)
TREES = st.recursive(
    st.builds(Branch, LABELS, LABELS, st.just(""), st.just(())),
    lambda trees: st.builds(
        Branch, st.just(""), LABELS, st.just(""), st.lists(trees, min_size=1, max_size=4)
    ),
    max_leaves=12,
)


@settings(max_examples=40)
@given(TREES)
def test_no_two_boxes_overlap_and_all_are_in_view(tree):
    drawing = draw_tree(tree)
    rects = ElementTree.fromstring(drawing.svg("")).iter("rect")
    boxes = [[float(rect.get(name)) for name in ("x", "y", "width", "height")] for rect in rects]
    assert len(boxes) == len(list(walk(tree)))
    assert all(
        x >= 0 and y >= 0 and x + w <= drawing.width and y + h <= drawing.height for x, y, w, h in boxes
    )
    for a, b in combinations(boxes, 2):
        assert any(a[n] + a[n + 2] < b[n] or b[n] + b[n + 2] < a[n] for n in (0, 1))


@pytest.mark.parametrize("values", [[0.0], [1.0], [1.0, 1.0], [0.5, 0.5001], [1e-9, 3e-9], [-2.0, 4e6]])
@pytest.mark.parametrize("shares", [False, True])
def test_a_plot_keeps_any_values_in_view(values, shares):
    plot = ElementTree.fromstring(line_plot({"x": list(enumerate(values, 1))}, "epoch", shares))
    points = [(float(dot.get("cx")), float(dot.get("cy"))) for dot in plot.iter("circle")]
    assert len(points) == len(values)
    assert all(math.isfinite(y) and 0 < x < WIDTH and 0 < y < HEIGHT for x, y in points)
