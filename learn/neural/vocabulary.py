"""Which rows of the embedding table make up a word. Its vector is their weighted sum."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from ...grammar.errors import SemparseError
from ...grammar.syntax.tokens import normal

PRETRAINED_REMEDY = "install the extra with: pip install 'semparse-toolkit[pretrained]'"


class Vocabulary(ABC):
    def __init__(self, size: int) -> None:
        self.size = size
        self.rows = lru_cache(maxsize=2**17)(self._rows)

    @abstractmethod
    def _rows(self, word: str) -> Sequence[int]:
        """Empty for a word of which nothing is known."""

    @abstractmethod
    def document(self) -> dict[str, Any]: ...


class Words(Vocabulary):
    """A row for each word, and rows for the beginnings, endings and shapes that several words share.

    The shared rows are what an unknown word has to go on.
    """

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(len(names))
        self._numbers = {name: number for number, name in enumerate(names)}

    @classmethod
    def collect(cls, words: Iterable[str], listed: Iterable[str] = ()) -> "Words":
        """The vocabulary of some training words. Those `listed` come first, in their order."""
        distinct = sorted(set(words))
        counts = Counter(trait for word in distinct for trait in _traits(word))
        shared = [trait for trait, count in counts.items() if count > 2]
        return cls(list(dict.fromkeys([*listed, *map(normal, distinct), *shared])))

    def extended(self, words: Iterable[str]) -> "Words":
        """The same rows, followed by those that these words need."""
        return self.collect(words, self._numbers)

    def _rows(self, word: str) -> Sequence[int]:
        return [self._numbers[name] for name in [normal(word), *_traits(word)] if name in self._numbers]

    def document(self) -> dict[str, Any]:
        return {"words": list(self._numbers)}


class Subwords(Vocabulary):
    """The pieces of a Hugging Face model, from the text of its `tokenizer.json`."""

    def __init__(self, definition: str) -> None:
        try:
            from tokenizers import Tokenizer
        except ImportError:
            raise SemparseError(f"Hugging Face vectors need tokenizers; {PRETRAINED_REMEDY}") from None
        try:
            self.tokenizer = Tokenizer.from_str(definition)
            self.tokenizer.encode("\U0010fffdx")  # Fails if there is no token for an unknown word.
        except Exception as error:  # The library raises nothing narrower.
            raise SemparseError(f"the tokenizer cannot be read: {error}") from None
        self.tokenizer.no_padding()
        self._definition = definition
        super().__init__(max(self.tokenizer.get_vocab().values()) + 1)

    def _rows(self, word: str) -> Sequence[int]:
        # Byte-level tokenizers know a word by the space before it.
        text = " " + word.encode(errors="replace").decode()
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def document(self) -> dict[str, Any]:
        return {"tokenizer": self._definition}


def restore_vocabulary(document: dict[str, Any]) -> Vocabulary:
    return Words(document["words"]) if "words" in document else Subwords(document["tokenizer"])


def _traits(word: str) -> list[str]:
    """Each name holds a space, so that none is mistaken for a word."""
    lower = normal(word)
    traits = [f"starts {lower[:4]}", f"starts {lower[:6]} ", f"ends {lower[-3:]}"] if len(word) > 3 else []
    if word != word.lower():
        traits.append("is upper" if word.isupper() and len(word) > 1 else "is capitalised")
    if any(map(str.isdigit, word)):
        traits.append("has digits")
    return traits
