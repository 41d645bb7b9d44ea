"""`evaluate --report`, `--fail-under` and `--predictions`, and drawn trees."""

import json
import os
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

import semparse
from semparse.learn.reports import Mistake

GOLD = "utterance\tlogical_form\tdenotation\tcategory\n" + "".join(
    f"{row}\n"
    for row in (
        "one plus two\t+(2, 1)\t3\tsums",
        "three\t3\t3\tdigits",
        "two plus\t2\t2\tsums",
        "one times two\t*(1, 20)\t20\tproducts",
    )
)
MARKUP = '<script>alert(1)</script> "><img src=x> [red]&amp; \x1b[2J \x9b ]]> \uffff'
COPYING = 'start: "say" words  // => say($2)\nwords: /\\S+/+  // => text($1)'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes).get("class")))
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, text):
        self.texts += [text.strip()] * bool(text.strip())

    def after(self, text, count):
        start = self.texts.index(text) + 1
        return self.texts[start : start + count]


@pytest.fixture
def report(cli, tmp_path):
    def report(*arguments):
        assert cli("evaluate", *arguments, "--report", "r.html").exit_code == 0
        return Page(tmp_path / "r.html")

    return report


def test_a_report_has_every_part_and_needs_no_other_file(report, sums, write):
    page = report("-m", sums, write("x.tsv", GOLD))
    assert page.after("logical form accuracy", 3) == ["25.0%", "4.6% to 69.9%", "4"]
    assert page.after("sums", 3) == ["2", "0.0%", "0.0% to 65.8%"]
    assert page.after("Tokens", 6)[3:] == ["1", "1", "100.0%"]
    assert {"● training accuracy", "● precision"} <= {*page.texts}
    assert {"Arguments in another order", "No parse", "Out of the grammar's reach"} <= {*page.texts}
    assert page.tags.count(("svg", "tree")) == 5  # A gold tree for each error, and two predicted ones.
    assert page.after("*(1, 20)", 8) == ["*", "1", "20", "predicted", "*(1, 2)", "*", "1", "2"]
    assert page.tags.count(("rect", "marked")) == 4
    assert not page.attributes & {"src", "href"}
    assert "script" not in dict(page.tags)


def test_with_only_answers_a_form_that_gives_the_right_one_is_drawn(report, sums, write):
    page = report("-m", sums, write("x.tsv", "utterance\tdenotation\none plus nine\t81\none\t500\n"))
    assert {"Wrong answer", "No right reading found"} <= {*page.texts}
    assert page.after("81", 3) == ["*", "9", "9"]


def test_folds_give_a_report_with_one_learning_curve(report, samples):
    page = report("-g", "arithmetic", "--folds", 2, samples / "arithmetic-test.tsv")
    assert page.after("examples", 1) == ["50"]
    assert "Learning curve" in page.texts


def test_a_model_with_only_figures_and_mistakes_gets_a_report(tmp_path):
    class Constant(semparse.Model):
        parse_batch = stored = None

        def measure(self, examples):
            wrong = [
                Mistake(row.line, row.utterance, row.label, "a") for row in examples.rows if row.label != "a"
            ]
            return semparse.Evaluation({"label_accuracy": 1 - len(wrong) / 3, "perplexity": 9.0}, wrong)

    Constant().evaluate([{"utterance": "x", "label": each} for each in "aab"]).write_report(
        tmp_path / "r.html"
    )
    page = Page(tmp_path / "r.html")
    assert page.after("label accuracy", 5) == ["66.7%", "20.8% to 93.9%", "3", "perplexity", "9.000"]
    assert page.after("b", 2) == ["1", "0.0%"]
    assert page.after("b taken for a", 2) == ["1", "100.0%"]


def test_a_report_on_a_large_file_stays_small(report, write, tmp_path):
    rows = "".join(f"{'word ' * (n % 90)}{n}\tl{n % 60}\tc{n}\n" for n in range(4000))
    data = write("x.tsv", "utterance\tlabel\tcategory\n" + rows)
    page = report(data, "--predictions", write("p.txt", "".join(f"l{n % 61}\n" for n in range(4000))))
    assert {"3,950 smaller ones", "Other errors"} <= {*page.texts}
    assert (tmp_path / "r.html").stat().st_size < 100_000


def test_markup_stays_text_in_the_report_and_the_terminal(report, cli, write):
    data = write("<b>.tsv", f"utterance\tlogical_form\tcategory\nsay {MARKUP}\tsay('<i>')\t{MARKUP}\n")
    page = report("-g", write("g.lark", COPYING), data)
    assert not {"script", "img", "i"} & {*dict(page.tags)}
    assert "g.lark on <b>.tsv" in page.texts
    assert 'say <script>alert(1)</script> "><img src=x> [red]&amp; \ufffd[2J \ufffd ]]> \ufffd' in page.texts
    for arguments in (("evaluate", data), ("parse", "--format", "tree", f"say {MARKUP}")):
        shown = cli(*arguments, "-g", "g.lark").stdout
        assert "[red]&amp; \ufffd[2J \ufffd" in shown
        assert "\x1b" not in shown


def test_each_line_of_svg_is_a_document_in_which_markup_stays_text(cli, write):
    stdin = f"say {MARKUP}\nnothing\nsay <b>\n"
    first, blank, last = cli(
        "parse", "-g", write("g.lark", COPYING), "--format", "svg", stdin=stdin
    ).stdout.splitlines()
    tags = {node.tag.partition("}")[2] for node in ElementTree.fromstring(first).iter()}
    assert (tags, blank) == ({"svg", "style", "g", "rect", "path", "text", "title"}, "")
    assert [*ElementTree.fromstring(last).itertext()][-3:] == ["words", "'<b>'", "<b>"]


def test_the_deepest_tree_is_drawn(cli, write):
    write("g.lark", 'start: n\nn: "a" n  // => f($2)\n | "b"  // => b')
    text, svg = (
        cli("parse", "-g", "g.lark", "--format", style, "a " * 399 + "b").stdout for style in ("tree", "svg")
    )
    assert text.rstrip().endswith("\n" + "    " * 398 + '└── n  b  "b"')
    assert len(ElementTree.fromstring(svg).findall(".//{*}g/{*}rect")) == 400


def test_a_report_replaces_only_a_report(report, cli, sums, write, tmp_path):
    data = write("x.tsv", GOLD)
    assert report("-m", sums, data).texts == report("-m", sums, data).texts
    for output in (data, sums, write("index.html", "<!DOCTYPE html>mine"), "nowhere/r.html", "-"):
        result = cli("evaluate", "-m", sums, data, "--report", output)
        assert (result.exit_code, result.stdout) == (2, "")
    assert (tmp_path / "x.tsv").read_text() == GOLD


@pytest.mark.parametrize(
    ("floors", "status"),
    [
        (["0.25"], 0),
        (["26%"], 1),
        (["coverage=75%", "denotation-accuracy=.5"], 0),
        (["0.1", "coverage=0.8"], 1),
        (["85"], 2),
        (["nan"], 2),
        (["recall=0.1"], 2),
    ],
)
def test_fail_under_sets_the_exit_status(cli, sums, floors, status):
    result = cli("evaluate", "-m", sums, "-", "--json", *(f"--fail-under={x}" for x in floors), stdin=GOLD)
    assert result.exit_code == status
    assert ("which is under" in result.stderr) == (status == 1)


@pytest.mark.parametrize(("floor", "status"), [("0.1", 0), ("0.9", 1)])
def test_a_closed_pipe_does_not_change_the_verdict(sums, write, floor, status):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "semparse.cli", "evaluate", "-m", sums, write("x.tsv", GOLD)]
    assert subprocess.run([*command, "--fail-under", floor], stdout=writing).returncode == status
    os.close(writing)


@pytest.mark.parametrize("style", ["text", "tsv", "jsonl"])
def test_the_output_of_parse_scores_as_the_model_does(cli, sums, write, style):
    data, utterances = write("x.tsv", GOLD), [line.split("\t")[0] for line in GOLD.splitlines()[1:]]
    output = cli("parse", "-m", sums, "--format", style, *utterances).stdout
    want = json.loads(cli("evaluate", "-m", sums, data, "--json").stdout)
    have = json.loads(cli("evaluate", data, "--predictions", "-", "--json", stdin=output).stdout)
    shared = ["examples", "logical_form_accuracy", "unordered_accuracy", "denotation_accuracy", "coverage"]
    shared += ["by_confidence"] * (style == "jsonl")
    assert [have[key] for key in shared] == [want[key] for key in shared]


@pytest.mark.parametrize(
    "content",
    [
        "+(2,1)\n(3\n\n(* 1 20)\n\n",
        "\ufeffPrediction\r\n+(2, 1)\r\n(3\r\n\r\n*(1, 20)\r\n",
        "one times two\t*(1, 20)\nThree\t(3\ntwo plus\t\none plus two\t+(2, 1)\n",
        "Sentence\tlogical form\tpredicted\none plus two\t0\t+(2, 1)\nthree\t3\t(3\ntwo plus\t2\t\n"
        "one times two\t0\t*(1, 20)",
        '{"form": "+(2, 1)"}\n{"form": "(3"}\n{"form": null}\n{"form": "*(1, 20)"}\n',
    ],
)
def test_predictions_are_read_as_people_save_them(write, content):
    evaluation = semparse.evaluate_predictions(write("x.tsv", GOLD), write("p", content))
    assert (evaluation["logical_form_accuracy"], evaluation["coverage"]) == (0.5, 0.5)
    assert [each.cause for each in evaluation.mistakes] == ["Malformed prediction", "No prediction"]


def test_predicted_forms_are_run_and_labels_and_scores_are_compared():
    answers = [{"utterance": "x", "denotation": 3}] * 3
    forms = ["+(1, 2)", "/(1, 0)", None]
    assert (
        semparse.evaluate_predictions(answers, forms, executor="arithmetic")["denotation_accuracy"] == 1 / 3
    )
    with pytest.raises(semparse.SemparseError, match="name an executor"):
        semparse.evaluate_predictions(answers, forms)
    pairs = [{"utterance": "a", "utterance2": "b", "label": "entailment", "score": n} for n in (1, 2, 4)]
    figures = semparse.evaluate_predictions(pairs, ["yes 1.5", "no 2", "entailment 9"])
    assert [figures["label_accuracy"], figures["spearman"]] == pytest.approx([2 / 3, 1])
    assert figures["mean_squared_error"] == pytest.approx(25.25 / 3)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1\n2\n3\n", "3 predictions for 4 examples"),
        ("utterance\tlogical_form\nthree\t3\n", "line 2: p has no line for this utterance"),
        ("1\t1\n2\t2\n3\t3\n4\t4\n", "the columns are not known"),
        ('{"form": "1"}\n2\n3\n4\n', "p, line 2: this is not a JSON object"),
        ("form\tconfidence\n1\t1\n2\t85\n3\t1\n4\t1\n", "p, line 3: a confidence must be from 0 to 1"),
        ("label\na\nb\nc\nd\n", "the predictions give label, which the examples lack"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(cli, write, content, cause):
    write("p", content)
    result = cli("evaluate", write("x.tsv", GOLD), "--predictions", "p")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
