from functools import partial
from random import Random

import pytest

from semparse.grammar.logic.printing import Notation, show
from semparse.grammar.logic.reading import read_term
from semparse.learn.neural.generation.forms import CLOSE, UNQUOTE, WellFormed, arities_of, term_of, tokens_of
from semparse.learn.neural.generation.seq2seq import Copier
from semparse.learn.neural.generation.tokens import END, UNKNOWN, count_tokens
from semparse.learn.neural.sentences import balanced_tree, join_words, split_words

UTTERANCE = "put Tin Foil (2m) in Bob’s basket, turnon"
FORMS = [
    "add('Tin Foil (2m)', owner('Bob’s'), 3, -2.5)",
    "add('turn on', '  odd\\tspaces ', '')",
    r"\p. \x. and(p(x), exists(\y. sees(x, y)))",
    "[a, `12`, ` (`, now()]",
    "f(a)(b)",
    "'alone'",
    "7",
]
TERMS = list(map(read_term, FORMS))
split, join = partial(Copier().split, UTTERANCE), partial(Copier().join, UTTERANCE)
NAMES = list(count_tokens([tokens_of(term, split) for term in TERMS], least=1))
AUTOMATON = WellFormed(NAMES, arities_of(TERMS))


def allowed(state):
    return AUTOMATON.allowed(AUTOMATON.kind(state)).nonzero()[:, 0].tolist()


@pytest.mark.parametrize("term", TERMS, ids=FORMS)
def test_a_training_form_is_allowed_and_comes_back_from_its_tokens(term):
    tokens, state = tokens_of(term, split), ()
    for number in map(NAMES.index, tokens):
        assert number in allowed(state)
        state = AUTOMATON.after(state, number)
    assert allowed(state) == [END]
    assert term_of(iter(tokens), join) == term


@pytest.mark.parametrize("style", ["call", "sexpr"])
def test_whatever_the_automaton_allows_is_a_closed_form_with_known_arities(style):
    random, arities, lengths = Random(0), arities_of(TERMS), set()

    def step(state, hurry):
        closers = [number for number in allowed(state) if NAMES[number] in (CLOSE, UNQUOTE)]
        return random.choice(closers if hurry and closers else allowed(state))

    for _ in range(300):
        state, tokens = (), []
        while (number := step(state, hurry=len(tokens) > 25)) != END:
            tokens.append(
                random.choice(["(", "'", "12", "lambda", "x"]) if number == UNKNOWN else NAMES[number]
            )
            state = AUTOMATON.after(state, len(NAMES) if number == UNKNOWN else number)
        term = term_of(remaining := iter(tokens), join)
        assert not list(remaining)
        assert read_term(show(term, Notation(style))) == term
        for head, (least, _) in arities_of([term]).items():
            assert arities[head][0] <= least <= (arities[head][1] or least)
        lengths.add(len(tokens))
    assert max(lengths) > 20


def test_a_string_in_the_utterance_is_made_of_words_that_can_be_copied():
    assert split("Tin Foil (2m)") == ["Tin", "Foil", "(", "2m", ")"]
    assert Copier(lower=True).join("Is St. Paul big?", ["st", ".", "paul"]) == "st. paul"


@pytest.mark.parametrize("text", ['"No," she said (twice), "I don\'t."', "打开灯。", "¿Dónde está?"])
def test_words_are_joined_as_they_were_split(text):
    assert join_words(split_words(text)) == text


def test_a_balanced_tree_is_as_low_as_can_be():
    for count in range(1, 40):
        tree = balanced_tree(["w"] * count)
        assert (tree.spans()[-1], tree.heights[-1]) == ((0, count), (count - 1).bit_length())
