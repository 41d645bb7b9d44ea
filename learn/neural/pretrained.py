"""Where word vectors start: at random, from a text file, or from a Hugging Face model's embedding table."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor

from ...data.vectors import read_vectors
from ...grammar.errors import SemparseError
from ...grammar.syntax.tokens import normal
from ..reports import Progress
from .settings import Settings
from .vocabulary import PRETRAINED_REMEDY, Subwords, Vocabulary, Words

RANDOM_SPREAD = 0.3
PRETRAINED_SPREAD = 0.6
"""The standard deviations of word vectors before training."""
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(?<!\.txt)(?<!\.vec)(?<!\.gz)")
_TABLE = re.compile(r"(^|\.)(word_embeddings|wte|embed_tokens|tok_embeddings|shared)\.weight$|^embeddings$")


def starting_vectors(
    settings: Settings, words: Collection[str], progress: Progress
) -> tuple[Vocabulary, Tensor]:
    """A vocabulary that covers the training words, and its table."""
    source = settings.vectors
    if source is None:
        vocabulary = Words.collect(words)
        return vocabulary, RANDOM_SPREAD * torch.randn(vocabulary.size, settings.size)
    if Path(source).is_dir() or (not Path(source).exists() and _HUB_NAME.fullmatch(source)):
        return _from_model(source)
    wanted = {normal(word) for word in words}
    listed, vectors = read_vectors(source, wanted)
    progress.note(f"{len(wanted.intersection(listed))} of {len(wanted)} training words have a vector")
    vocabulary = Words.collect(words, listed)
    rest = torch.zeros(vocabulary.size - len(listed), vectors.shape[1])
    return vocabulary, torch.cat([_standardised(torch.from_numpy(vectors)), rest])


def _from_model(source: str) -> tuple[Vocabulary, Tensor]:
    """Only the tokenizer's definition and one tensor are read, so none of the model's code is run."""
    try:
        from huggingface_hub import hf_hub_download
        from safetensors import safe_open
    except ImportError as error:
        raise SemparseError(f"Hugging Face vectors need {error.name}; {PRETRAINED_REMEDY}") from None

    def fetch(name: str) -> Path:
        return Path(source, name) if Path(source).is_dir() else Path(hf_hub_download(source, name))

    try:
        vocabulary = Subwords(fetch("tokenizer.json").read_text("utf-8"))
        with cast(Any, safe_open)(fetch("model.safetensors"), "pt") as weights:
            names = weights.keys()
            tables = [weights.get_tensor(name) for name in names if _TABLE.search(name)][:1]
    except SemparseError as error:
        raise error.at(source) from None
    except Exception as error:  # Three libraries and the network, with no base class in common.
        cause = str(error).strip().partition("\n")[0]
        raise SemparseError(
            f"no such file, nor a Hugging Face model with tokenizer.json and model.safetensors ({cause})",
            source,
        ) from None
    if not tables or tables[0].ndim != 2 or len(tables[0]) < vocabulary.size:
        raise SemparseError("found no table of word embeddings that fits the model's tokenizer", source)
    return vocabulary, _standardised(tables[0][: vocabulary.size].float())


def _standardised(table: Tensor) -> Tensor:
    """Centred and scaled as a whole, so that one learning rate suits every source."""
    centred = table - table.mean(0)
    return centred * (PRETRAINED_SPREAD / centred.square().mean().sqrt().clamp(min=1e-12))
