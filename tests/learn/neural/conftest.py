from functools import cache
from importlib.resources import files

import pytest

from semparse.data.examples import read_examples
from semparse.data.trees import Tree

try:
    import torch
except ImportError:
    collect_ignore_glob = ["test_*.py", "generation"]
else:
    torch.set_num_threads(1)


@pytest.fixture(scope="session")
def opinions():
    return read_examples(files("semparse.data") / "samples" / "opinions.tsv")


@pytest.fixture(scope="session")
def trained(opinions):
    """A small model of the opinions sample for each encoder, trained when first asked for."""
    from semparse.learn.neural import train

    small = {"size": 20, "batch_size": 16, "dropout": 0.0, "learning_rate": 0.02}
    return cache(lambda encoder, epochs=1: train(opinions, encoder, epochs=epochs, **small))


@pytest.fixture(scope="session")
def all_trees():
    @cache
    def transitions(length):
        if length == 1:
            return [(False,)]
        splits = range(1, length)
        return [(*a, *b, True) for n in splits for a in transitions(n) for b in transitions(length - n)]

    return lambda words: [Tree.build(words, reduces) for reduces in transitions(len(words))]
