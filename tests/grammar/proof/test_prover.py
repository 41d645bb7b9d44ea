from itertools import product
from random import Random

import pytest

import semparse
from semparse.grammar.domains.english.world import World
from semparse.grammar.logic.reading import read_term
from semparse.grammar.proof.axioms import Axiom
from semparse.grammar.proof.prover import Problem, TimedOut


@pytest.mark.parametrize(
    ("premises", "hypothesis", "want"),
    [
        ("Every man is mortal. || Socrates is a man.", "Socrates is mortal.", "yes"),
        ("Cats like milk || Tom is a cat", "Tom likes milk", "yes"),
        ("Cats are sleeping || Tom is a cat", "Tom is sleeping", "unknown"),
        ("Wugs glorp || Niels is a wug", "Niels glorps", "yes"),
        ("No bird barks", "A small bird barks", "no"),
        ("A dog is not barking", "A dog is barking", "unknown"),
        ("The dog is not barking", "A dog is barking", "no"),
        ("Two dogs are barking", "The dog is not barking", "unknown"),
        ("Most poets sing || Most poets dance", "Some poet sings and dances", "yes"),
        ("Most poets sing", "Most old poets sing", "unknown"),
        ("Most poets sing", "Most poets do not sing", "no"),
        ("Twenty old poets sing", "At least three poets sing", "yes"),
        ("At most ten poets sing", "Twelve old poets sing", "no"),
        ("Three poets sing", "Twelve poets sing", "unknown"),
        ("John sings || Mary sings || John is a poet || Mary is a poet", "Two poets sing", "yes"),
        ("John is Jack || John sings", "Jack sings", "yes"),
        ("Mary reads a book quickly || Mary reads a letter", "Mary reads a letter quickly", "unknown"),
        ("Mary quickly eats an apple", "Mary eats", "yes"),
        ("Mary almost wins", "Mary wins", "unknown"),
        ("Mary wants to buy a red car", "Mary wants to buy a car", "yes"),
        ("Mary wants to buy a car", "Mary buys a car", "unknown"),
        ("Mary can swim", "Mary swims", "unknown"),
        ("Mary is a former student", "Mary is a student", "no"),
        ("Mary is a dog owner", "Mary is a dog", "unknown"),
        ("Every student reads a book", "There is a book that every student reads", "unknown"),
        ("There is a book that every student reads", "Every student reads a book", "yes"),
        # One likely reading has the dogs in the park, and the other has the seeing there.
        ("Mary sees every dog in a park", "Mary sees every dog in a park", "yes"),
        ("Mary sees every dog in a park", "Mary sees every dog", "unknown"),
    ],
)
def test_verdicts(premises, hypothesis, want):
    assert semparse.entail(premises.split(" || "), hypothesis).verdict == want


def test_verdicts_hold_in_every_small_world():
    """The translation of determiners is sound: no world of up to four individuals refutes a `yes` or a `no`."""
    worlds = [
        World([("thing", "z"), *((name, f"i{n}") for n, kind in enumerate(kinds) for name in kind)])
        for kinds in {tuple(sorted(each)) for each in product(["", "a", "b", "ab", "ac", "abc"], repeat=4)}
    ]
    determiners = [
        "most(",
        "all_the(",
        "many(",
        "few(",
        "at_least(2,",
        "at_most(1,",
        "exactly(2,",
        "at_most(5,",
    ]
    properties = ["a(x)", "b(x)", "not(b(x))", "and(a(x), c(x))", "and(b(x), c(x))"]
    random, verdicts = Random(0), []
    for _ in range(80):
        premise, hypothesis = (
            read_term(rf"{random.choice(determiners)} \x. a(x), \x. {random.choice(properties)})")
            for _ in "ph"
        )
        verdicts.append(verdict := Problem([[premise], [hypothesis]], seconds=60).verdict())
        outcomes = {world.execute(hypothesis) for world in worlds if world.execute(premise)}
        assert outcomes <= {"yes": {True}, "no": {False}, "unknown": {True, False}}[verdict]
    assert verdicts.count("yes") > 5 and verdicts.count("no") > 2


def test_a_counter_model_makes_the_premises_true_and_the_hypothesis_false():
    result = semparse.entail(["Every cat sees a dog", "Tom is a cat"], "Tom sees every dog", explain=True)
    situation = result.situations[0]
    world = World([*situation.facts, *(("thing", name) for name in situation.individuals)])
    assert [world.execute(readings[0]) for readings in result.readings] == [True, True, False]


def test_opposites_contradict_only_of_one_scene():
    readings = semparse.entail("A man is sitting on a bench", "A man is standing on a bench").readings
    opposites, scene = Axiom("excludes", "sit", "stand"), Axiom("convention", "same-subjects")
    assert [Problem(readings, axioms).verdict() for axioms in ({opposites}, {opposites, scene})] == [
        "unknown",
        "no",
    ]


def test_a_problem_with_only_infinite_models_times_out():
    endless = read_term(
        r"and(forall(\x. and(not(r(x, x)), exists(\y. r(x, y)))),"
        r" forall(\x. forall(\y. forall(\z. implies(and(r(x, y), r(y, z)), r(x, z))))))"
    )
    with pytest.raises(TimedOut):
        Problem([[endless], [read_term("p(a)")]], seconds=0.05).verdict()


@pytest.mark.parametrize(
    ("axiom", "premise", "hypothesis", "want"),
    [
        (("implies", "slice", "cut"), "Mary slices an onion slowly", "Mary cuts an onion slowly", "yes"),
        (("excludes", "cat", "dog"), "Tom is a dog", "Tom is a cat", "no"),
        (("convention", "same-subjects"), "A dog is not barking", "A dog is barking", "no"),
        (("convention", "plurals-are-some"), "Two dogs are barking", "The dogs are barking", "yes"),
        (("convention", "compounds-describe"), "Mary has a toy car", "Mary has a toy", "yes"),
        (
            ("convention", "loose-attachment"),
            "A dog in a park is barking",
            "A dog is barking in a park",
            "yes",
        ),
    ],
)
def test_an_axiom_settles_what_logic_leaves_open(axiom, premise, hypothesis, want):
    plain = semparse.entail(premise, hypothesis)
    assert (plain.verdict, Problem(plain.readings, {Axiom(*axiom)}).verdict()) == ("unknown", want)
