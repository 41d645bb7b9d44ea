"""From a model file's arrays to a network."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from .network import SentenceNetwork
from .settings import Settings
from .trainer import N, device
from .vocabulary import Vocabulary


def finite_weights(arrays: Mapping[str, NDArray[Any]]) -> dict[str, Tensor]:
    weights = {name: torch.from_numpy(array).float() for name, array in arrays.items()}
    if not all(weight.isfinite().all() for weight in weights.values()):
        raise ValueError("a weight is not a number")
    return weights


def restored_network(
    build: Callable[[SentenceNetwork], N],
    vocabulary: Vocabulary,
    productions: Sequence[str],
    settings: Settings,
    weights: Mapping[str, Tensor],
) -> N:
    table = weights["sentences.table.weight"]
    if len(table) != vocabulary.size:
        raise ValueError("the weights do not fit the vocabulary")
    with torch.device("meta"):  # Nothing is allocated for sizes that the file only claims.
        network = build(SentenceNetwork(vocabulary, table, settings, productions))
    network.load_state_dict(weights, assign=True)
    return network.to(device()).eval()
