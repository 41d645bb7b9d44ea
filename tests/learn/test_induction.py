import itertools
import random

import lark
import pytest

import semparse
from semparse import SemparseError
from semparse.grammar.syntax.larkfile import LIBRARY

NAMES = ["ana", "bo", "cy", "dee", "eli", "fay", "gus", "hal"]


def trained(pairs, **options):
    return semparse.train(
        [{"utterance": utterance, "logical_form": form} for utterance, form in pairs], **options
    )


def test_the_home_sample_is_learned(home, samples):
    assert home.evaluate(samples / "home-test.tsv")["logical_form_accuracy"] >= 0.95


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("remind me to Post the Blue Form on Friday", "remind('Post the Blue Form', friday)"),
        ("dim the hall lamp to thirty-five percent", "dim(light(hall), 35)"),
        ("turn off the kitchn fan", "turn_off(fan(kitchen))"),
        ("in 12 minutes turn the tv on", "schedule(turn_on(tv(here)), after(minutes(12)))"),
    ],
)
def test_new_strings_numbers_typos_and_orders(home, text, form):
    assert home.parse(text).logical_form == form


def test_the_written_grammar_is_lark_and_trains_to_the_same_model(home, samples, write):
    source = home.grammar.rules.source
    lark.Lark(source, import_paths=[str(LIBRARY)])
    again = semparse.train(samples / "home-train.tsv", write("home.lark", source))
    assert again.weights() == home.weights()


def test_an_operator_whose_word_sits_low_is_lifted():
    kinds, verbs = ["town", "lake", "road", "hill"], ["has", "touches", "sees"]
    pairs = []
    for a, verb, b in itertools.product(kinds, verbs, kinds):
        if a != b:
            pairs.append((f"which {a} {verb} a {b}", f"{a}({verb}({b}(all)))"))
            pairs.append((f"which {a} {verb} the most {b}", f"most({a}({verb}({b}(all))))"))
            pairs.append((f"which {a} {verb} a big {b}", f"{a}({verb}(big({b}(all))))"))
    random.Random(0).shuffle(pairs)
    model = trained(pairs[:80])
    assert "most^^" in model.grammar.rules.source
    assert "big^" not in model.grammar.rules.source
    assert [model.parse(text).logical_form for text, _ in pairs[80:]] == [form for _, form in pairs[80:]]


def test_unordered_arguments_are_written_in_the_learned_order_with_defaults():
    generator, pairs = random.Random(0), []
    for _ in range(70):
        toppings, count = (
            generator.sample(["ham", "egg", "kale", "corn"], generator.randint(1, 3)),
            generator.randint(1, 4),
        )
        parts = [f"count({count})", *(f"with('{topping.upper()}')" for topping in sorted(toppings))]
        pairs.append(
            (
                f"pie with {' and '.join(toppings)}" + f" times {count}" * (count > 1),
                f"pie({', '.join(parts)})",
            )
        )
    model = trained(pairs)
    assert model.parse("pie with kale and ham and egg and corn").logical_form == (
        "pie(count(1), with('CORN'), with('EGG'), with('HAM'), with('KALE'))"
    )
    assert model.parse("pie with ham times 7").logical_form == "pie(count(7), with('HAM'))"


def test_inflections_get_a_table_and_a_shared_subject_is_copied():
    pairs = []
    for a, b in itertools.permutations(NAMES[:6], 2):
        pairs += [
            (f"{a} {said} {b}", f"do('{verb}', by('{a}'), to('{b}'))")
            for said, verb in [("helped", "help"), ("saw", "see")]
        ]
    for a, verb in itertools.product(NAMES[:6], ["run", "sing", "nap"]):
        pairs.append((f"{a} tried to {verb}", f"do('try', by('{a}'), goal(do('{verb}', by('{a}'))))"))
    model = trained(pairs)
    assert model.parse("gus saw hal").logical_form == "do('see', by('gus'), to('hal'))"
    assert (
        model.parse("hal tried to swim").logical_form == "do('try', by('hal'), goal(do('swim', by('hal'))))"
    )


def test_a_language_without_spaces():
    verbs, rooms, things = (
        {"打开": "on", "关闭": "off"},
        {"厨房": "kitchen", "卧室": "bed", "客厅": "lounge"},
        {"灯": "lamp", "风扇": "fan", "电视": "tv"},
    )
    pairs = [
        (f"请{v}{r}的{t}", f"{verbs[v]}({things[t]}({rooms[r]}))")
        for v in verbs
        for r in rooms
        for t in things
    ]
    random.Random(1).shuffle(pairs)
    model = trained(pairs[:15])
    assert [model.parse(text).logical_form for text, _ in pairs[15:]] == [form for _, form in pairs[15:]]


def test_lexicon_names_in_parts_with_typos_and_in_another_notation(write):
    towns, regions = (
        ["oakley", "ashford", "brighton", "new haven", "stafford"],
        {"north": "n", "south": "s", "west": "w"},
    )
    lexicon = "".join(f'{town}\t(town "{town}" _)\n' for town in towns) + "".join(
        f'{a}\t"{b}"\n' for a, b in regions.items()
    )
    pairs = [
        (f"{ask} of {town}", f'({ask} (town "{town}" _))') for town in towns[:3] for ask in ("size", "age")
    ]
    pairs += [
        (f"size of {town} {a}", f'(size (town "{town}" "{b}"))')
        for town in towns[:3]
        for a, b in regions.items()
    ]
    model = trained(pairs, lexicon=write("towns.tsv", lexicon))
    assert model.parse("age of New Haven west").logical_form == '(age (town "new haven" "w"))'
    assert model.parse("size of staford").logical_form == '(size (town "stafford" _))'


def test_lambdas_and_odd_names_survive():
    pairs = [
        (f"who {verb} {name}", rf"\x. `{verb} well`(x, Über('{name}'))")
        for verb in ("likes", "knows")
        for name in NAMES
    ]
    assert trained(pairs).parse("who knows zed").logical_form == r"\x. `knows well`(x, Über('zed'))"


@pytest.mark.parametrize(
    "pairs", [[("hello", "greet")], [("hi", "'x'")], [("one", "1"), ("a b", "f()"), ("c", "f(g, [1])")]]
)
def test_the_smallest_files_train(pairs):
    assert trained(pairs).parse(pairs[0][0]).logical_form == pairs[0][1]


def test_a_malformed_form_gives_its_line():
    with pytest.raises(SemparseError, match="line 2: the logical form is malformed: a bracket is not closed"):
        trained([("a", "f(a)"), ("b", "f(b")])


def test_answers_alone_need_a_grammar():
    with pytest.raises(SemparseError, match="give a grammar with -g"):
        semparse.train([{"utterance": "one", "denotation": 1}])


def test_confidence_ranks_readings_and_can_decline(home, monkeypatch):
    clear, vague = home.parse("turn on the garage light", k=4), home.parse("the garage")
    confidences = [each.confidence for each in [clear, *clear.alternatives]]
    assert confidences[0] > 0.9
    assert sum(confidences) <= 1 + 1e-9
    assert vague.confidence < 0.8
    monkeypatch.setattr(home, "min_confidence", 0.8)
    assert "below 0.8" in home.parse("the garage").error
    monkeypatch.setattr(home, "min_confidence", 0)
    assert home.parse("water my ferns").error is None


def test_folds_never_test_on_a_copy_of_a_training_row():
    # Each word means an unrelated constant, so only a leaked copy could be right.
    rows = [{"utterance": name, "logical_form": f"c{n}"} for n, name in enumerate(NAMES)] * 3
    figures = semparse.cross_validate(rows, folds=4)
    assert (figures["examples"], figures["logical_form_accuracy"]) == (24, 0)
