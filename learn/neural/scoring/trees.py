"""A tree encoder reranks the chart's best readings, composing along each one's productions."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import torch
from torch import Tensor, nn

from ....data.trees import Tree
from ....grammar.chart.derivations import Node
from ...modelfile import Stored
from ...parses import Parse
from ...scorer import Scorer
from ..batches import by_length
from ..network import SentenceNetwork
from ..sentences import Sentence
from ..settings import Settings
from ..vocabulary import Vocabulary
from .network import Own, restored

KIND = "trees"
BATCH = 64


def tree_of(parse: Parse) -> Sentence:
    """A node is joined from the left: its name, as if that were a word, and then its words and children."""
    tokens = parse.tokens
    words: list[str] = []
    tags: list[str] = []
    reduces: list[bool] = []
    pending: list[tuple[Node | str | None, str]] = [(parse.root()._replace(start=0, end=len(tokens)), "")]
    while pending:
        part, tag = pending.pop()
        if isinstance(part, Node):
            parts: list[Node | str] = []
            position = part.start
            for child in part.shown():
                parts += [*tokens[position : child.start], child]
                position = child.end
            for each in reversed([*parts, *tokens[position : part.end]]):
                pending += [(None, part.name), (each, "word")]
            pending.append((f"<{part.name}>", part.name))
        else:
            words += [part] if part else []
            tags.append(tag)
            reduces.append(part is None)
    return Sentence(words, [Tree.build(words, reduces, tags)])


class TreeNetwork(Own):
    """A derivation's score is the sum of its nodes', each a linear function of the node's state."""

    def __init__(
        self, vocabulary: Vocabulary, productions: Sequence[str], sentences: SentenceNetwork
    ) -> None:
        super().__init__(vocabulary, productions, sentences)
        self.merit = nn.Linear(self.size, 1, bias=False)

    def forward(self, trees: Sequence[Sentence]) -> Tensor:
        encoding = self.sentences.forward(self.sentences.batch(trees))
        return torch.stack(
            [each.sum() for each in self.merit(encoding.states).split(encoding.counts.tolist())]
        )


class TreeScorer(Scorer):
    reranks = True

    def __init__(self, network: TreeNetwork, settings: Settings) -> None:
        self.network, self.settings = network, settings

    @torch.inference_mode()
    def bonuses(self, parses: Sequence[Parse]) -> list[float]:
        trees, found = list(map(tree_of, parses)), dict[int, float]()
        for numbers in by_length(range(len(trees)), lambda number: len(trees[number].words), BATCH):
            found.update(zip(numbers, self.network([trees[n] for n in numbers]).tolist(), strict=True))
        return [found[number] for number in range(len(trees))]

    def stored(self) -> Stored:
        document = {"settings": asdict(replace(self.settings, vectors=None)), **self.network.document()}
        return Stored(
            KIND, document, {n: each.numpy(force=True) for n, each in self.network.state_dict().items()}
        )

    @classmethod
    def restore(cls, stored: Stored, weights: Mapping[str, Tensor]) -> "TreeScorer":
        document, settings = stored.document, Settings(**stored.document["settings"])
        network = restored(TreeNetwork, document, settings, weights)
        return cls(network, settings)
