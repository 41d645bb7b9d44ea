import json
from random import Random

import pytest

import semparse
from semparse.grammar.logic.formulas import show_formula


@pytest.fixture(scope="module")
def english():
    return semparse.load_grammar("english")


@pytest.fixture(scope="module")
def campus(samples):
    return semparse.load_grammar("english", world=samples / "campus-world.tsv")


def readings(parser, text, k=20):
    best = parser.parse(text, k)
    return [show_formula(each.term, "unicode") for each in [best, *best.alternatives]]


def test_cats_like_milk_has_the_lecture_s_derivation(english):
    def outline(branch):
        return branch.name, branch.meaning, *map(outline, branch.children)

    assert outline(english.parse("Cats like milk.").tree()) == (
        "s",
        "like(cats, milk)",
        ("np", "cats"),
        ("vp", r"\x. like(x, milk)", ("vt", r"\x. \y. like(y, x)"), ("np", "milk")),
    )


def test_every_student_reads_a_book_has_exactly_two_readings(english):
    assert readings(english, "every student reads a book") == [
        "∀x.(student(x) → ∃y.(book(y) ∧ read(x, y)))",
        "∃x.(book(x) ∧ ∀y.(student(y) → read(y, x)))",
    ]


def test_negation_may_outscope_the_subject(english):
    assert readings(english, "every cat does not sleep", 2) == [
        "∀x.(cat(x) → ¬sleep(x))",
        "¬∀x.(cat(x) → sleep(x))",
    ]


@pytest.mark.parametrize(
    ("text", "want"),
    [
        ("Mary sees John", "see(mary, john)"),
        ("Mary saw John", "see(mary, john)"),
        ("Mary is seeing John", "see(mary, john)"),
        ("John was seen by Mary", "see(mary, john)"),
        ("Some mice slept", "∃x.(mouse(x) ∧ sleep(x))"),
        ("every wug glorps a snerk", "∀x.(wug(x) → ∃y.(snerk(y) ∧ glorp(x, y)))"),
        ("Mary gives John a book", "∃x.(book(x) ∧ give(mary, x, john))"),
        ("Mary gives a book to John", "∃x.(book(x) ∧ give(mary, x, john))"),
        ("Mary lives in New York", "in(live(mary), new_york)"),
        ("Mary sees and likes John", "(see(mary, john) ∧ like(mary, john))"),
        ("Mary or John sleeps", "(sleep(mary) ∨ sleep(john))"),
        ("Mary isn’t happy", "¬happy(mary)"),
        ("Mary sees a can", "∃x.(can_(x) ∧ see(mary, x))"),
        ("There is no red cat", "¬∃x.(cat(x) ∧ red(x))"),
        ("twenty five cats sleep", "at_least(25, λx.cat(x), λx.sleep(x))"),
    ],
)
def test_best_readings(english, text, want):
    assert readings(english, text, 1) == [want]


@pytest.mark.parametrize("text", ["every reads", "the the cat sleeps", "a cat of"])
def test_word_salad_has_no_parse(english, text):
    assert english.parse(text).error.startswith("no parse")


@pytest.mark.parametrize(
    ("text", "want"),
    [
        ("every student reads a book", True),
        ("there is a book that every student reads", False),
        ("most students read Dracula", True),
        ("most students sleep", False),
        ("exactly two students read Dracula", True),
        ("more than two students read Dracula", False),
        ("the teacher reads every book", True),
        ("the student sleeps", False),
        ("students read books", True),
        ("everyone reads", True),
        ("Emma is read by no student who sleeps", True),
        ("Dee gives Ann an old book", True),
        ("Ann lives in Oslo", True),
        ("Tom sleeps in Oslo", True),
        ("Bob sleeps in Oslo", False),
        ("no unicorn sleeps", True),
        ("is Tom a happy cat?", True),
        ("does Bob like Ann?", False),
        ("who sleeps?", ["Bob", "Tom"]),
        ("which book does Ann read?", ["Emma"]),
        ("who does Dee give Emma to?", ["Ann"]),
        ("where is Tom?", ["Oslo"]),
        ("how many students read Dracula?", 2),
    ],
)
def test_truth_and_answers_in_a_world(campus, text, want):
    have = campus.parse(text).denotation
    assert (have, type(have)) == (want, type(want))


def test_a_world_names_what_it_does_not_know(campus):
    assert "no individual named she" in campus.parse("she sleeps").error
    assert "whole numbers" in campus.parse("half of the students sleep").error
    assert campus.parse("a stdent lives in Oslo").as_dict()["unknown_predicates"] == ["stdent"]


def test_inflected_predicates_in_a_world_are_found(write):
    parser = semparse.load_grammar("english", world=write("world.tsv", "likes\tAnn\tBob\ncats\tBob\n"))
    assert parser.parse("Ann liked a cat").denotation is True


def test_word_meanings_are_learned_from_truth_values(cli, write, samples):
    members = {"wug": "Ann Bob Cal", "dax": "Emma Dracula", "blick": "Tom"}
    rows = [
        f"{name} is a {word}\t{name in names}\n"
        for word, names in members.items()
        for name in ("Ann", "Bob", "Cal", "Dee", "Emma", "Dracula", "Tom")
    ]
    rows += ["who glorps?\tBob, Tom\n", "does Ann glorp?\tno\n"]
    data, lexicon = (
        write("d.tsv", "utterance\tdenotation\n" + "".join(rows)),
        "wug\t?\tnoun\ndax\t?\tnoun\nblick\t?\tnoun\nglorp\t?\n",
    )
    world = samples / "campus-world.tsv"
    cli("train", data, "-g", "english", "--lexicon", write("l.tsv", lexicon), "--world", world, "-o", "m")
    result = cli("parse", "-m", "m", "some wugs that read a dax glorp", "every blick glorps")
    assert result.stdout.splitlines() == [
        "∃x.(student(x) ∧ ∃y.(book(y) ∧ read(x, y)) ∧ sleep(x)) = true",
        "∀x.(cat(x) → sleep(x)) = true",
    ]


def test_a_scope_preference_is_learned_from_truth_values(write):
    random, names = Random(0), ["ann", "bob", "cal", "dee", "eve", "fay"]
    nouns = {noun: set(random.sample(names, 3)) for noun in ("poet", "farmer", "king", "student", "teacher")}
    pairs = [(first, second) for first in names for second in names]
    verbs = {verb: set(random.sample(pairs, 18)) for verb in ("see", "like", "know")}
    facts = [(noun, name) for noun, members in nouns.items() for name in sorted(members)]
    facts += [(verb, *pair) for verb, rows in verbs.items() for pair in sorted(rows)]
    inverse = [
        {
            "utterance": f"every {subject} {verb}s a {thing}",
            "denotation": any(all((x, y) in rows for x in nouns[subject]) for y in nouns[thing]),
        }
        for subject in nouns
        for thing in nouns
        for verb, rows in verbs.items()
    ]
    world = write("world.tsv", "".join("\t".join(fact) + "\n" for fact in facts))
    model = semparse.train(inverse, "english", world=world)
    assert readings(model, "every cat chases a dog", 1) == ["∃x.(dog(x) ∧ ∀y.(cat(y) → chase(y, x)))"]


def test_training_from_truth_values_needs_a_world():
    with pytest.raises(semparse.SemparseError, match="--world"):
        semparse.train([{"utterance": "Ann sleeps", "denotation": True}], "english")


def test_a_lexicon_s_categories_are_checked(write):
    with pytest.raises(semparse.SemparseError, match="use one of noun, verb"):
        semparse.load_grammar("english", lexicon=write("lexicon.tsv", "wug\tcat\tthing\n"))


def test_notation_is_for_people_unless_chosen(cli):
    def form(*options):
        return cli("parse", "-g", "english", "no cat sleeps", *options).stdout.strip()

    assert form() == "¬∃x.(cat(x) ∧ sleep(x))"
    assert form("--notation", "nltk") == "-exists x.(cat(x) & sleep(x))"
    assert json.loads(form("--format", "jsonl"))["logical_form"] == r"not(exists(\x. and(cat(x), sleep(x))))"
