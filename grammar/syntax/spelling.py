"""Read a small typo as the word that was meant."""

from collections.abc import Container, Iterable
from functools import cached_property, lru_cache

from .tokens import normal

SHORTEST, LONGEST = 5, 40
"""A shorter word is too near to too many others to be corrected."""


class Speller:
    def __init__(self, phrases: Iterable[str], known: Container[str]) -> None:
        """Typos are corrected to words of the `phrases`. A `known` word is never a typo."""
        self.phrases, self.known = phrases, known
        self.correct = lru_cache(maxsize=1 << 16)(self._correct)

    @cached_property
    def words(self) -> set[str]:
        return {word for word in " ".join(self.phrases).split() if len(word) >= SHORTEST and word.isalpha()}

    @cached_property
    def letters(self) -> list[str]:
        return list(set("".join(self.words)))

    def _correct(self, token: str) -> str:
        """The only word that is one edit away from an unknown token, or else the token."""
        word = normal(token)
        if (
            not SHORTEST <= len(word) <= LONGEST
            or word in self.known
            or not word.isalpha()
            or word in self.words
        ):
            return token
        # A slip in the first letter is rare, and is how real names differ (Gambia, Zambia).
        cuts = [(word[:place], word[place:]) for place in range(1, len(word) + 1)]
        edits = [a + b[1:] for a, b in cuts] + [a + b[1:2] + b[:1] + b[2:] for a, b in cuts]
        edits += [a + letter + rest for a, b in cuts for rest in (b, b[1:]) for letter in self.letters]
        found = self.words.intersection(edits)
        return found.pop() if len(found) == 1 else token
