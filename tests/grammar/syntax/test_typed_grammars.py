import pytest

from semparse import SemparseError

FRAGMENT = r"""// @type start: t
// @type qp: (e -> t) -> t
// @type vp: ((e -> t) -> t) -> t
// @type verb: e -> e -> t
start: qp vp        // => $2($1)
vp: verb qp         // => $1($2)
verb: "sees"        // => \y x. see(x, y)
qp: "everyone"      // => \p. forall(\x. p(x))
  | "someone"       // => \p. exists(\x. p(x))
"""
RAISING = r"""// @shift object: (e -> 'a -> t) -> ((e -> t) -> t) -> 'a -> t = \f q s. q(\y. f(y, s))
// @shift subject: ('a -> e -> t) -> 'a -> ((e -> t) -> t) -> t = \f o q. q(\x. f(o, x))
"""
LIFT = "// @shift lift: \\x p. p(x)\n"


def forms(parser, text):
    best = parser.parse(text, k=10)
    return [each.logical_form for each in [best, *best.alternatives]]


def test_an_ill_typed_rule_is_reported_with_its_line(grammar):
    with pytest.raises(
        SemparseError, match=r"line 6: in the rule for vp, \$1 has type e -> e -> t, so it cannot"
    ):
        grammar(FRAGMENT)


def test_a_meaning_must_have_its_category_s_type(grammar):
    with pytest.raises(SemparseError, match=r"line 2: .* has type n, but start has type t"):
        grammar('// @type start: t\nstart: "one"  // => 1\n')


def test_a_constant_has_one_type_throughout(grammar):
    text = '// @type start: t\nstart: "a"  // => p(1)\n     | "b"  // => p(1, 2)\n'
    with pytest.raises(SemparseError, match="line 3"):
        grammar(text)


def test_raising_in_either_order_gives_the_two_scopes(grammar):
    assert set(forms(grammar(FRAGMENT + RAISING), "everyone sees someone")) == {
        r"forall(\x. exists(\y. see(x, y)))",
        r"exists(\x. forall(\y. see(y, x)))",
    }


def test_an_undeclared_category_has_its_type_inferred_before_it_is_shifted(grammar):
    text = '// @constant john: e\nstart: name  // => $1(sleep)\nname: "john"  // => john\n'
    assert forms(grammar(text + LIFT), "john") == ["sleep(john)"]


def test_a_rule_that_is_well_typed_is_not_shifted(grammar):
    text = '// @constant john: e\nstart: name  // => sleep($1)\nname: "john"  // => john\n'
    assert forms(grammar(text + LIFT), "john") == ["sleep(john)"]


def test_a_score_after_a_meaning_ranks_the_alternative(grammar):
    parser = grammar('start: "bank"  // => money  // -1\n     | "bank"  // => river  // +0.5\n')
    assert forms(parser, "bank") == ["river", "money"]
    assert parser.parse("bank").score == 0.5


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("// @type start e", "a declaration is written"),
        ("// @types start: e", "write @type"),
        ("// @type start: e -> x", "expected e, t, n, s"),
        ("// @shift odd: e -> t = \\x. x", "does not have the type e -> t"),
        ("// @words A: article", "the word class must be one of"),
        ("// @words A: singular", "needs %declare"),
    ],
)
def test_bad_declarations_name_their_line(grammar, line, message):
    with pytest.raises(SemparseError, match=f"line 3: .*{message}"):
        grammar(f'start: A\nA: "a"\n{line}\n')


def test_any_grammar_may_have_open_word_classes(grammar):
    parser = grammar(
        '// @words THINGS: plural\n%declare THINGS\nstart: "count the" THINGS  // => count($2)\n'
    )
    assert [parser.parse(f"count the {word}").logical_form for word in ("mice", "wugs", "quickly")] == [
        "count(mouse)",
        "count(wug)",
        None,
    ]
