"""Training speed of the tree encoders, in sentences a CPU second.

    pip install pytorch-tree-lstm
    python benchmarks/neural/speed.py DATA/sst/train.tsv

Every contender trains on the same batches with the same word vectors, head, loss and optimiser. The peer's
adjacency lists are built before the clock starts. Unbatched SPINN encodes one sentence at a time, and still
updates only once a batch. Each figure is the best of the rounds, which are interleaved.
"""

import argparse
import copy
import time
from collections.abc import Callable, Sequence
from random import Random

import numpy as np
import torch
import treelstm

from semparse.data.examples import read_examples
from semparse.learn.neural.batches import Batch
from semparse.learn.neural.encoders import ENCODERS
from semparse.learn.neural.encoders.base import Encoder, Encoding, Trees
from semparse.learn.neural.heads import Task
from semparse.learn.neural.items import Item, read_items, task_of
from semparse.learn.neural.network import SentenceNetwork
from semparse.learn.neural.predictor import Predictor
from semparse.learn.neural.pretrained import starting_vectors
from semparse.learn.neural.sentences import Reader
from semparse.learn.neural.settings import Settings
from semparse.learn.neural.supervised import Supervised
from semparse.learn.neural.updates import Updater
from semparse.learn.reports import Progress


class Peer(Encoder):
    """pytorch-tree-lstm's child-sum Tree-LSTM, behind our interface."""

    trees = Trees.ALWAYS

    def build(self, width: int, settings: Settings, productions: Sequence[str]) -> None:
        self.lstm = treelstm.TreeLSTM(width, self.size)
        self.graphs: dict[int, tuple[torch.Tensor, ...]] = {}

    def graph(self, batch: Batch) -> tuple[torch.Tensor, ...]:
        edges, heights = [], []
        for tree in batch.trees:
            for node, left in enumerate(tree.lefts, len(heights)):
                if left >= 0:
                    edges += [(node, len(heights) + left), (node, node - 1)]
            heights += tree.heights
        order, adjacency = torch.tensor(heights), torch.tensor(edges)
        return order, adjacency, order[adjacency[:, 0]]

    def forward(self, words: torch.Tensor, batch: Batch) -> Encoding:
        key = id(batch.trees[0])
        if key not in self.graphs:
            self.graphs[key] = self.graph(batch)
        order, adjacency, edge_order = self.graphs[key]
        features = words.new_zeros(len(order), words.shape[1]).index_put((order == 0,), words)
        states, _ = self.lstm(features, order, adjacency, edge_order)
        counts = 2 * batch.lengths - 1
        return Encoding(states[np.cumsum(counts) - 1], states, counts)


def contender(
    encoder: str, task: Task, items: list[Item], batches: list[list[Item]], alone: bool = False
) -> Callable[[], float]:
    settings = Settings(encoder)
    words = {word for item in items for word in item.sentences[0].words}
    vocabulary, table = starting_vectors(settings, words, Progress())
    network = Predictor(SentenceNetwork(vocabulary, table, settings), task, settings)
    objective = Supervised(task, settings, items, items, phrase_labels=True)
    updater = Updater(network, copy.deepcopy(network), settings.learning_rate)

    def run() -> float:
        start = time.process_time()
        for batch in batches:
            parts = [[item] for item in batch] if alone else [batch]
            updater.step(torch.stack([objective.loss(network, part) for part in parts]).mean())
        return sum(map(len, batches)) / (time.process_time() - start)

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("train", help="a file with label and tree columns")
    parser.add_argument("--batches", type=int, default=8)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    examples = read_examples(arguments.train)
    items = read_items(examples, Reader(), paired=False, trees=True)
    task = task_of(examples, items)
    objective = Supervised(task, Settings("tree-lstm"), items, items, phrase_labels=True)
    batches = objective.batches(Random(0))[: arguments.batches]
    ENCODERS["peer"] = Peer
    runs = {
        "tree-lstm": contender("tree-lstm", task, items, batches),
        "pytorch-tree-lstm": contender("peer", task, items, batches),
        "spinn": contender("spinn", task, items, batches),
        "spinn, unbatched": contender("spinn", task, items, batches, alone=True),
    }
    rounds = [{name: run() for name, run in runs.items()} for _ in range(arguments.rounds)]
    for name in runs:
        print(f"{name:18} {max(speeds[name] for speeds in rounds):7.0f}")


if __name__ == "__main__":
    main()
