"""A pretrained Hugging Face encoder, read as a state for each of the chart's tokens."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ....grammar.errors import SemparseError
from ....grammar.syntax.scanner import Sentence
from ..layers import HAS_BFLOAT16
from ..updates import Pretrained
from ..vocabulary import PRETRAINED_REMEDY, Subwords

KINDS = ("bert", "camembert", "distilbert", "electra", "modernbert", "mpnet", "roberta", "xlm-roberta")
_CODE = (
    "auto_map",
    "attn_implementation",
    "experts_implementation",
    "quantization_config",
    "custom_pipelines",
)
"""Settings by which a configuration could ask for code to be fetched."""
_COUNTS = ("num_hidden_layers", "n_layers", "num_labels")
"""Settings that cost time and memory before any weight is looked at."""


class Transformer(Pretrained):
    def __init__(self, model: Any, subwords: Subwords) -> None:
        super().__init__()
        self.model, self.subwords, self.size = model, subwords, model.config.hidden_size
        model.get_input_embeddings().requires_grad_(False)  # Seen words stay where unseen ones are.
        if getattr(model, "pooler", None):
            model.pooler = None
        self.tokenizer = subwords.tokenizer
        # Some models count positions from 2. Tokens past the limit get only their sparse scores.
        self.tokenizer.enable_truncation(model.config.max_position_embeddings - 2)

    @classmethod
    def fetch(cls, source: str) -> "Transformer":
        """From a folder or the hub. Only JSON and safetensors are read, so none of a model's code is run."""
        library = _library()
        try:
            config = _config(library.PreTrainedConfig.get_config_dict(source)[0])
            subwords = Subwords(Path(library.utils.cached_file(source, "tokenizer.json")).read_text("utf-8"))
            model = library.AutoModel.from_pretrained(
                source, config=config, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
            )
        except SemparseError as error:
            raise error.at(source) from None
        except Exception as error:  # Several libraries and the network, with no base class in common.
            cause = str(error).strip().partition("\n")[0]
            raise SemparseError(
                f"not a Hugging Face model with config.json, tokenizer.json and safetensors ({cause})", source
            ) from None
        return cls(model, subwords)

    @classmethod
    def restore(cls, document: Mapping[str, Any], weights: Mapping[str, Tensor]) -> "Transformer":
        if any(document["config"].get(name, 0) > len(weights) for name in _COUNTS):
            raise ValueError("there are more layers than weights")
        library, config = _library(), _config(document["config"])
        subwords = Subwords(document["tokenizer"])
        with torch.device("meta"):  # Nothing is allocated for sizes that the file only claims.
            claimed = cls(library.AutoModel.from_config(config), subwords)
        claimed.model.load_state_dict(weights, assign=True)
        if subwords.size > config.vocab_size:
            raise ValueError("the tokenizer does not fit the weights")
        return cls(
            type(claimed.model).from_pretrained(None, config=config, state_dict=dict(weights)), subwords
        )

    def document(self) -> dict[str, Any]:
        return {"config": _harmless(self.model.config.to_diff_dict()), **self.subwords.document()}

    def forward(self, sentences: Sequence[Sentence]) -> Tensor:
        """[token, size]: the mean state of the pieces that overlap each token. The model reads the whole text."""
        encodings = [self.tokenizer.encode(s.text.encode(errors="replace").decode()) for s in sentences]
        width = max(map(len, encodings))
        ids = np.full((len(sentences), width), self.model.config.pad_token_id or 0)
        real = np.zeros(ids.shape, bool)
        shares = np.zeros((len(sentences), max(len(s.tokens) for s in sentences), width), np.float32)
        for number, (sentence, encoding) in enumerate(zip(sentences, encodings, strict=True)):
            ids[number, : len(encoding)], real[number, : len(encoding)] = encoding.ids, True
            places, pieces = np.array(sentence.places), np.array(encoding.offsets).reshape(-1, 2)
            overlap = np.minimum(places[:, 1:], pieces[:, 1]) > np.maximum(places[:, :1], pieces[:, 0])
            shares[number, : len(places), : len(pieces)] = overlap / overlap.sum(1, keepdims=True).clip(1)
        device = self.model.device
        with torch.autocast("cpu", enabled=self.training and HAS_BFLOAT16):
            states = self.model(
                input_ids=torch.from_numpy(ids).to(device), attention_mask=torch.from_numpy(real).to(device)
            ).last_hidden_state
        pooled = torch.from_numpy(shares).to(device, self.model.dtype) @ states.to(self.model.dtype)
        rows = torch.cat([each[: len(s.tokens)] for each, s in zip(pooled, sentences, strict=True)])
        return nn.functional.layer_norm(rows, (self.size,))


def _harmless(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Without the private settings, which also name the folder that the model came from."""
    return {name: value for name, value in settings.items() if name[:1] != "_" and name not in _CODE}


def _config(settings: Mapping[str, Any]) -> Any:
    if (kind := settings.get("model_type")) not in KINDS:
        raise SemparseError(
            f"a model of the type {kind!r} cannot score a chart; use one of {', '.join(KINDS)}"
        )
    library = _library()
    try:
        return library.AutoConfig.for_model(**_harmless(settings))
    except Exception as error:  # The library's errors have no narrower base class.
        raise ValueError("its configuration is not valid") from error


def _library() -> Any:
    try:
        import transformers
    except ImportError:
        raise SemparseError(f"a Hugging Face encoder needs transformers; {PRETRAINED_REMEDY}") from None
    logging: Any = transformers.logging
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    return transformers
