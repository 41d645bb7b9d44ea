import json
from pathlib import Path

from semparse.grammar.proof import prover


def test_arguments_give_one_verdict(cli):
    result = cli("entail", "Every cat sleeps", "Tom is a cat", "Tom sleeps")
    assert (result.exit_code, result.stdout) == (0, "yes\n")


def test_lines_give_a_verdict_each(cli):
    lines = [
        "No cat barks || Tom is a cat\tTom barks",
        "",
        "Tom sleeps\tMary sleeps",
        "Tom sleeps\tthe of",
        "Tom sleeps",
        "Tom sleeps || Tom does not sleep\tMary sings",
        "Who sleeps?\tTom sleeps",
    ]
    result = cli("entail", stdin="\r\n".join(lines))
    assert result.stdout.splitlines() == ["no", "", "unknown", "error", "error", "error", "error"]
    for reason in (
        "line 4: the hypothesis: no parse",
        "line 5: there is no hyp",
        "line 6: the premises contra",
    ):
        assert reason in result.stderr


def test_explain_shows_formulas_and_a_counter_model(cli):
    output = cli("entail", "--explain", "Tom sleeps", "Every cat sleeps").stdout
    assert "hypothesis  ∀x.(cat(x) → sleep(x))" in output
    assert "sleep(tom)" in output.split("the hypothesis fails")[1]


def test_a_time_out_is_an_error_and_is_counted_apart(cli, write, monkeypatch):
    import z3

    monkeypatch.setattr(z3.Solver, "check", lambda _: z3.unknown)
    result = cli("entail", "--format", "jsonl", "Tom sleeps", "Mary sleeps")
    assert (result.exit_code, json.loads(result.stdout)["cause"]) == (1, "timed_out")
    pairs = write(
        "pairs.tsv", "utterance\tutterance2\tlabel\nTom sleeps\tMary sleeps\tneutral\nof\tof\tyes\n"
    )
    figures = json.loads(cli("evaluate", "-g", "english", pairs, "--json").stdout)
    names = ("label_accuracy", "errors_as_unknown_accuracy", "coverage", "timed_out", "unparsed", "unknown")
    assert [figures[name] for name in names] == [0, 0.5, 0.5, 1, 1, 0]


def test_without_z3_the_message_names_the_extra(cli, monkeypatch):
    monkeypatch.setattr(prover, "find_spec", lambda _: None)
    result = cli("entail", "Tom sleeps", "Tom sleeps")
    assert result.exit_code == 2 and "pip install z3-solver" in result.stderr


def test_learned_axioms_prove_more_and_run_one_way(cli, samples):
    def accuracy(*options):
        return json.loads(cli("evaluate", "-g", "english", pairs, "--json", *options).stdout)[
            "label_accuracy"
        ]

    pairs = samples / "campus-pairs.tsv"
    cli("axioms", pairs, "-o", "axioms.tsv")
    assert Path("axioms.tsv").read_text().splitlines()[1:] == [
        "implies\tkitten\tcat",
        "implies\tstroll\twalk",
    ]
    assert (accuracy(), accuracy("--axioms", "axioms.tsv")) == (0.75, 1.0)


def test_a_bad_label_names_its_line(cli, write):
    pairs = write("pairs.tsv", "utterance\tutterance2\tlabel\nTom sleeps\tTom sleeps\tmaybe\n")
    result = cli("evaluate", "-g", "english", pairs)
    assert result.exit_code == 2 and "line 2: the label is maybe" in result.stderr


def test_many_sets_to_count_do_not_use_up_the_time(cli):
    premise, hypothesis = (
        f"Six farmers are {verb} with three cats in the old barn near the river"
        for verb in ("singing", "waiting")
    )
    record = json.loads(cli("entail", "--explain", "--format", "jsonl", premise, hypothesis).stdout)
    assert record["verdict"] == "unknown"
    said = {name for name, *_ in record["counter_models"][0]["facts"]}
    assert "sing_with" in said
    assert "wait_with" not in said
