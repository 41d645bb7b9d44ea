import lark
import pytest

import semparse
from semparse import SemparseError
from semparse.grammar.domains import bundled_grammars
from semparse.grammar.syntax.larkfile import LIBRARY


def forms(parser, text, k=10):
    best = parser.parse(text, k)
    return [each.logical_form for each in [best, *best.alternatives] if each]


@pytest.mark.parametrize("name", ["arithmetic", "arithmetic-lifted", "arithmetic-gold", "scan"])
def test_bundled_grammars_are_valid_lark(name):
    assert lark.Lark.open(str(bundled_grammars()[name])).parse("minus three")


def test_the_number_library_is_valid_lark():
    earley = lark.Lark('%import numbers.number\nstart: number\n%ignore " "', import_paths=[str(LIBRARY)])
    assert earley.parse("two hundred and six")


@pytest.mark.parametrize(
    ("rules", "text", "expected"),
    [
        ('start: "on" | "up"  // => yes', "on", ["yes"]),
        ('start: "go" way? time?  // => go($2, $3)\nway: "up"\ntime: "now"', "go now", ["go(time)"]),
        ('start: x ("and" x)*  // => all($1, *$2)\nx: "a" | "b"  // => k', "a and b and a", ["all(k, k, k)"]),
        ('start: x~2..3  // => $1\nx: "a"  // => 1', "a a", ["[1, 1]"]),
        ('start: x~2..3  // => $1\nx: "a"  // => 1', "a a a a", []),
        (
            'start: two{x}\ntwo{y}: y "with" y  // => pair($1, $3)\nx: "a"  // => 1',
            "a with a",
            ["pair(1, 1)"],
        ),
        ('start: "how many" /[a-z]+/  // => count($2)', "How many Cats", ["count('Cats')"]),
        ('%import common.NUMBER\nstart: "add" NUMBER  // => add($2)', "add 2.5", ["add(2.5)"]),
        ('start: n "x"  // => f($1)\nn:  // => 1\n | "two"  // => 2', "x", ["f(1)"]),
        ('start: "a" -> old  // => new', "a", ["new"]),
        ('start: "say" /\\S+/+  // => say(@lower(text($2)))', "say Hi, You", ["say('hi, you')"]),
        (
            'start: x+  // => f(*@sorted($1, n(1), b))\nx: "a" // => a\n | "b" // => b',
            "a b",
            ["f(n(1), b, a)"],
        ),
        ('start: a | b\na: "x"  // => 1\nb.2: "x"  // => 2', "x", ["2", "1"]),
        ('start: "go"  // => go\n%ignore "please"', "please go please", ["go"]),
        ('start: x "," x  // => f($1, $3)\nx: "a"  // => 1', "a a", []),
        ('start: "a"  // => `odd name`(1)', "a", ["`odd name`(1)"]),
    ],
)
def test_what_a_grammar_means(grammar, rules, text, expected):
    assert forms(grammar(rules), text) == expected


def test_with_no_meanings_names_and_aliases_are_the_constructors(grammar):
    parser = grammar(
        'start: "put" thing _place\nthing: "it" -> pronoun\n | "the" NAME\n_place: "in" thing\nNAME: /[a-z]+/'
    )
    assert forms(parser, "put it in the box") == ["start(pronoun, thing('box'))"]


def test_twenty_optional_items_do_not_multiply_out(grammar):
    parser = grammar("start: " + " ".join(f'"w{n}"?' for n in range(20)) + ' "end"  // => done')
    assert len(parser.grammar.tables.rules) < 300
    assert forms(parser, "w3 w11 end") == ["done"]


def test_meanings_come_with_an_import(grammar, write):
    write("colours.lark", 'colour: "red"  // => rgb(1, 0, 0)')
    assert forms(grammar("%import .colours.colour\nstart: colour  // => paint($1)"), "red") == [
        "paint(rgb(1, 0, 0))"
    ]


def test_a_lexicon_fills_terminals_by_category_head_or_argument(grammar, write):
    lexicon = write(
        "names.tsv",
        "phrase\tlogical_form\tcategory\nnew york\tcity('nyc', _)\t\nny\t'ny'\tregion\nerie\tlake('erie')\t\n",
    )
    parser = grammar(
        "start: CITY | OTHER\n | CITY_1 REGION  // => city($1, $2)\n%declare CITY CITY_1 REGION OTHER",
        lexicon=lexicon,
    )
    assert [forms(parser, text) for text in ("New York", "new york NY", "erie", "ny")] == [
        ["city('nyc', _)"],
        ["city('nyc', 'ny')"],
        ["lake('erie')"],
        [],
    ]


@pytest.mark.parametrize(
    ("rules", "line", "cause"),
    [
        ('start: x\nx: "a"  // => f($2)', 2, r"\$2 does not exist"),
        ('start: x\nx: "a"  // -> f', 2, "starts with // =>"),
        ('start: x\nx: "a" => f', 2, "is a comment"),
        ('start: X\nX: "a"  // => f', 2, "lower-case name"),
        ('start: x\nx: "a"  // => f(', 2, "expected a term"),
        ('start: x\n\nx: "a" y', 3, "'y' used but not defined"),
        ('start: x\nx: ("a"', 2, "is a bracket open"),
        ('start: x\nx: "a"\nx: "b"', 3, "more than once"),
        ('start: x?  // => $1\nx: "a"', 1, "is optional"),
        ("%import .missing.x\nstart: x", 1, "cannot find"),
    ],
)
def test_an_error_gives_its_line_and_a_caret(grammar, rules, line, cause):
    with pytest.raises(SemparseError, match=cause) as caught:
        grammar(rules)
    assert caught.value.line == line
    assert str(caught.value).endswith("^")


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ('x: "a"', "no start rule"),
        ("start: X\n%declare X", "--lexicon"),
        ('start: start "a"', "way to end"),
        ("start: /(/", "regex"),
    ],
)
def test_a_grammar_that_cannot_work_says_why(grammar, rules, cause):
    with pytest.raises(SemparseError, match=cause):
        grammar(rules)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("twenty-one", 21), ("a hundred and six", 106), ("nineteen hundred", 1900), ("two and a half", 2.5),
        ("three quarters of a million", 750000), ("-0.5", -0.5), ("10k", 10000), ("one out of four", 0.25),
        ("one million two thousand and three", 1002003), ("1,5", None), ("a second", None), ("two three", None),
    ],
)  # fmt: skip
def test_the_number_library(grammar, text, value):
    assert grammar("%import numbers.number\nstart: number").parse(text).denotation == value


def test_an_unknown_grammar_lists_the_bundled_ones():
    with pytest.raises(SemparseError, match="arithmetic-gold"):
        semparse.load_grammar("arithmetc")
