"""Learn 30 invented words from 500 sentences labelled only true or false, and test on longer sentences.

    python benchmarks/english_learning.py FOLDER [SEED]...

Writes a world, a crude lexicon and the two data files under FOLDER, and runs `semparse` on them. In the lexicon,
each word may mean anything of its category. The labels come from the sets below, and not from the product.
"""

import json
import resource
import subprocess
import sys
from pathlib import Path
from random import Random

MEANINGS = {
    "name": ["ann", "bob", "cal", "dee", "eve"],
    "noun": ["cat", "dog", "bird", "child", "farmer", "student", "poet", "king"],
    "adjective": ["red", "big", "old", "happy", "tall", "calm"],
    "intransitive": ["sleep", "run", "sing", "laugh", "swim", "dance"],
    "transitive": ["see", "like", "chase", "know", "help"],
}
INDIVIDUALS = [*MEANINGS["name"], *(f"thing{number}" for number in range(7))]
DETERMINERS = {
    "every": lambda noun, scope: noun <= scope,
    "a": lambda noun, scope: bool(noun & scope),
    "no": lambda noun, scope: not noun & scope,
}
TRAIN, TEST = 500, 500
LONGEST_TRAINING, SHORTEST_TEST = 7, 9


class Language:
    def __init__(self, random: Random) -> None:
        self.random = random
        stems = [
            start + end
            for start in ("bl", "dr", "fl", "gl", "sn", "tr", "z")
            for end in ("ork", "eb", "ulk", "arp", "omp")
        ]
        stems = iter(random.sample(stems, 30))
        self.words = {kind: {next(stems): each for each in meanings} for kind, meanings in MEANINGS.items()}
        self.facts = {
            meaning: set(
                random.sample(INDIVIDUALS, random.randint(2, 4) if kind == "noun" else random.randint(4, 8))
            )
            for kind in ("noun", "adjective", "intransitive")
            for meaning in MEANINGS[kind]
        }
        pairs = [(first, second) for first in INDIVIDUALS for second in INDIVIDUALS]
        self.relations = {meaning: set(random.sample(pairs, 55)) for meaning in MEANINGS["transitive"]}

    def word(self, kind: str) -> tuple[str, str]:
        return self.random.choice(sorted(self.words[kind].items()))

    def noun_phrase(self, depth: int):
        """Its words, and its meaning as a test of a set. A relative clause makes it longer, up to `depth` times."""
        if self.random.random() < 0.3:
            word, name = self.word("name")
            return word, lambda scope: name in scope
        determiner, holds = self.random.choice(sorted(DETERMINERS.items()))
        words, meaning = self.word("noun")
        members = self.facts[meaning]
        if self.random.random() < 0.25:
            adjective, meaning = self.word("adjective")
            words, members = f"{adjective} {words}", members & self.facts[meaning]
        if depth and self.random.random() < 0.6:
            clause, more = self.verb_phrase(depth - 1)
            words, members = f"{words} that {clause}", members & more
        return f"{determiner} {words}", lambda scope: holds(members, scope)

    def verb_phrase(self, depth: int) -> tuple[str, set[str]]:
        choice = self.random.random()
        if choice < 0.25:
            word, meaning = self.word("intransitive")
            return f"{word}s", self.facts[meaning]
        if choice < 0.55:
            word, meaning = self.word(kind := self.random.choice(["adjective", "noun"]))
            return f"is {'a ' * (kind == 'noun')}{word}", self.facts[meaning]
        (word, meaning), (thing, holds) = self.word("transitive"), self.noun_phrase(depth)
        objects = {each: {y for x, y in self.relations[meaning] if x == each} for each in INDIVIDUALS}
        return f"{word}s {thing}", {each for each in INDIVIDUALS if holds(objects[each])}

    def sentences(self, count: int, depth: int, lengths: range) -> list[tuple[str, str]]:
        """Distinct sentences, half of them true."""
        found: dict[str, str] = {}
        while len(found) < count:
            (subject, holds), (rest, members) = self.noun_phrase(depth), self.verb_phrase(depth)
            text = f"{subject} {rest}"
            if len(text.split()) in lengths and holds(members) == bool(len(found) % 2):
                found[text] = str(holds(members)).lower()
        return list(found.items())


def write_files(folder: Path, seed: int) -> None:
    language = Language(Random(seed))
    files = {
        "world": [(name, each) for name, members in language.facts.items() for each in sorted(members)]
        + [(name, *pair) for name, pairs in language.relations.items() for pair in sorted(pairs)],
        "lexicon": [
            (word, meaning, "verb" if kind.endswith("transitive") else kind)
            for kind, words in language.words.items()
            for word in words
            for meaning in MEANINGS[kind]
        ],
        "train": [("utterance", "denotation"), *language.sentences(TRAIN, 0, range(LONGEST_TRAINING + 1))],
        "test": [("utterance", "denotation"), *language.sentences(TEST, 1, range(SHORTEST_TEST, 30))],
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in files.items():
        (folder / f"{name}.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))


def semparse(folder: Path, command: str) -> str:
    arguments = [sys.executable, "-m", "semparse.cli", *command.split()]
    return subprocess.run(arguments, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    for seed in map(int, sys.argv[2:] or "01234"):
        write_files(folder := Path(sys.argv[1], str(seed)), seed)
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        semparse(folder, "train train.tsv -g english --lexicon lexicon.tsv --world world.tsv -o words.model")
        seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
        figures = json.loads(semparse(folder, "evaluate -m words.model test.tsv --json"))
        print(
            f"seed {seed}: {figures['denotation_accuracy']:.1%} right, trained in {seconds:.0f} CPU s",
            flush=True,
        )


if __name__ == "__main__":
    main()
