import json
import subprocess
import sys

import numpy as np

import semparse
from semparse.learn.modelfile import Stored, write_model


def test_the_lexicon_of_a_crude_grammar_is_the_right_one(sums):
    lexicon = semparse.inspect_model(sums)["lexicon"]
    assert [next(iter(lexicon[label])) for label in ("+", "*", "-", "3")] == [
        "plus",
        "times",
        "minus",
        "three",
    ]


def test_the_strongest_features_are_the_largest_weights(home, tmp_path):
    home.save(tmp_path / "home.model")
    found = semparse.inspect_model(tmp_path / "home.model", top=5)
    largest = sorted(home.weights().items(), key=lambda each: -abs(each[1]))[:5]
    assert [each["name"] for each in found["features"]] == [name for name, _ in largest]
    assert {"lamp", "lights"} <= found["lexicon"]["light"].keys()
    assert not any("the" in words for words in found["lexicon"].values())
    assert (found["training"]["grammar"], found["training"]["examples"], found["format"]) == (
        "induced",
        500,
        1,
    )
    matching = semparse.inspect_model(tmp_path / "home.model", match="Lamp")
    assert "light" in matching["lexicon"] and "kitchen" not in matching["lexicon"]
    assert matching["features"][0]["text"] == '"lamp" stands for light'


def test_the_command_prints_text_or_json(cli, sums, write):
    shown = cli("inspect", "-m", sums).stdout
    assert all(part in shown for part in ("format 1", "seed 0", "Learned lexicon", "stands for"))
    assert json.loads(cli("inspect", "-m", sums, "--json").stdout) == semparse.inspect_model(sums)
    assert cli("inspect", "-m", write("not.model", "text")).exit_code == 2


def test_a_neural_model_is_read_without_torch(tmp_path):
    path = tmp_path / "net.model"
    write_model(path, Stored("neural", {"settings": {"encoder": "bilstm"}}, {"layer": np.ones((3, 4))}))
    command = [sys.executable, "-X", "importtime", "-m", "semparse.cli", "inspect", "-m", path]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(part in run.stdout for part in ("neural", "encoder bilstm", "weights 12", "3 x 4"))
    assert " torch\n" not in run.stderr
