"""Linear probes on a model's frozen sentence vectors, beside those of the same encoder untrained.

    python benchmarks/neural/probes.py DATA MODEL

A probe is a logistic regression for labels, or a ridge regression for scores, on standardised vectors; for a pair, on
|u - v| and u * v. Its penalty is chosen on the dev file, or else on every fifth training row.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

import semparse
from semparse.data.examples import Example, read_examples
from semparse.learn.evaluation.statistics import pearson
from semparse.learn.neural.network import Network, SentenceNetwork
from semparse.learn.neural.pretrained import RANDOM_SPREAD
from semparse.learn.neural.trainer import seeded

PENALTIES = (0.1, 0.03, 0.01, 0.003, 0.001)


def untrained(model: Any) -> Any:
    """The same vocabulary and architecture, with weights drawn as training draws them."""
    with seeded(model.settings.seed):
        table = RANDOM_SPREAD * torch.randn(model.network.sentences.table.weight.shape)
        return replace(
            model, network=Network(SentenceNetwork(model.vocabulary, table, model.settings)).eval()
        )


def features(model: Any, rows: Sequence[Example]) -> Tensor:
    u = torch.from_numpy(model.embed([row.utterance for row in rows])[0])
    if rows[0].utterance2 is None:
        return u
    v = torch.from_numpy(model.embed([row.utterance2 for row in rows])[0])
    return torch.cat([(u - v).abs(), u * v], 1)


def regression(inputs: Tensor, labels: Tensor, penalty: float) -> torch.nn.Linear:
    layer = torch.nn.Linear(inputs.shape[1], int(labels.max()) + 1)
    for weight in layer.parameters():
        torch.nn.init.zeros_(weight)
    optimiser = torch.optim.LBFGS(
        layer.parameters(), max_iter=150, history_size=10, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = (
            torch.nn.functional.cross_entropy(layer(inputs), labels) + penalty * layer.weight.square().sum()
        )
        total.backward()
        return total

    optimiser.step(loss)
    return layer


def ridge(inputs: Tensor, scores: Tensor, penalty: float) -> Tensor:
    gram = inputs.T @ inputs + penalty * len(inputs) * torch.eye(inputs.shape[1])
    return torch.linalg.solve(gram, inputs.T @ (scores - scores.mean()))


def probe(model: Any, folder: Path, parts: Sequence[str]) -> dict[str, float]:
    rows = {
        name: read_examples(path).rows
        for name in ("train", *parts)
        if (path := folder / f"{name}.tsv").exists()
    }
    if "dev" not in rows:
        rows["dev"] = rows["train"][::5]
        rows["train"] = [row for place, row in enumerate(rows["train"]) if place % 5]
    names = sorted({row.label for row in rows["train"]})
    labels = {name: torch.tensor([names.index(row.label) for row in part]) for name, part in rows.items()}
    inputs = {name: features(model, part) for name, part in rows.items()}
    spread, mean = torch.std_mean(inputs["train"], 0)
    inputs = {name: (part - mean) / (spread + 1e-6) for name, part in inputs.items()}

    def accuracy(layer: torch.nn.Linear, name: str) -> float:
        return round((layer(inputs[name]).argmax(1) == labels[name]).float().mean().item(), 4)

    layers = [regression(inputs["train"], labels["train"], penalty) for penalty in PENALTIES]
    best = max(layers, key=lambda layer: accuracy(layer, "dev"))
    figures = {f"{name}_accuracy": accuracy(best, name) for name in parts}
    if rows["train"][0].score is None:
        return figures
    scores = {name: torch.tensor([float(row.score) for row in part]) for name, part in rows.items()}

    def correlation(weights: Tensor, name: str) -> float:
        return round(pearson((inputs[name] @ weights).numpy(), scores[name].numpy()), 4)

    fits = [ridge(inputs["train"], scores["train"], 30 * penalty) for penalty in PENALTIES]
    weights = max(fits, key=lambda each: correlation(each, "dev"))
    return figures | {f"{name}_pearson": correlation(weights, name) for name in parts}


def probes(model: Any, data: Path, parts: Sequence[str] = ("dev", "test")) -> Iterator[dict[str, object]]:
    for name in ("trec", "sick"):
        for state, each in [("trained", model), ("untrained", untrained(model))]:
            yield {"probe": name, "encoder": state, **probe(each, data / name, parts)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("model")
    parser.add_argument("--dev-only", action="store_true", help="leave the test files unread")
    arguments = parser.parse_args()
    parts = ["dev"] if arguments.dev_only else ["dev", "test"]
    for figures in probes(semparse.load(arguments.model), arguments.data, parts):
        print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
