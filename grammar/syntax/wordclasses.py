"""English's open word classes: each word's candidate categories, with the lemma that its inflections share.

A declared terminal under `// @words NOUN: singular` matches any word that may be of that class. The
dictionary is LemmInflect's. A word that it lacks may be of any class that its ending allows.
"""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from ..errors import SemparseError
from ..logic.printing import show
from ..logic.quantifiers import RESERVED
from .declarations import Declaration, declared_name
from .rules import Entry, Rules, Terminal
from .tokens import normal

TAGS: dict[str, dict[str, tuple[str, ...]]] = {
    "noun": {"singular": ("NN",), "plural": ("NNS",)},
    "verb": {
        "present": ("VB", "VBZ"),
        "past": ("VBD", "VBN"),
        "participle": ("VBN",),
        "gerund": ("VBG",),
    },
}
"""The classes of each part of speech that inflects, with their Penn Treebank tags."""
NAME, KIND, ADJECTIVE, ADVERB = "name", "kind", "adjective", "adverb"
CLASSES = (*TAGS["noun"], *TAGS["verb"], NAME, KIND, ADJECTIVE, ADVERB)
PARTS_OF_SPEECH = (*TAGS, NAME, ADJECTIVE, ADVERB)
"""The categories that a lexicon file may give to a word."""
LISTED = "listed"
"""The class of a terminal that lists its own words, each of which means the constant that it spells."""
LONGEST_NAME = 4
_SUPPLETIVE = {"people": "person"}

Reading = tuple[str, str]
"""A word class and a constant."""


def with_word_classes(
    terminals: Mapping[str, Terminal], declarations: Sequence[Declaration]
) -> tuple[dict[str, Terminal], list[Entry]]:
    """The terminals as `@words` declares them, and the lexicon entries of those that list their own words."""
    changed, entries = dict(terminals), []
    for declaration in [each for each in declarations if each.kind == "words"]:
        names = [name for name in terminals if declared_name(name) == declaration.name]
        if declaration.value not in (*CLASSES, LISTED):
            raise declaration.error(f"the word class must be one of {', '.join(CLASSES)} or {LISTED}")
        for name in names:
            phrases = terminals[name].phrases
            if not (phrases if declaration.value == LISTED else terminals[name].declared):
                raise declaration.error(
                    f"a {LISTED} terminal is a choice of strings; any other needs %declare"
                )
            changed[name] = Terminal(word_class=declaration.value)
            entries += [Entry(phrase, show(constant_for(phrase)), "constant", name) for phrase in phrases]
    return changed, entries


def constant_for(phrase: str) -> str:
    """The constant that some words spell: "New York" is `new_york`."""
    return "_".join(re.findall(r"[^\W_]+", normal(phrase))) or phrase


def open_spans(tokens: Sequence[str], closed: Container[int]) -> Iterator[tuple[int, int, Reading]]:
    """The readings of each token whose place is not `closed`. A run of capitalised words may also be one name."""
    cased, run = bool(tokens) and tokens[0][0].isupper(), 0
    for place, (token, following) in enumerate(pairwise([*tokens, ""])):
        found = () if place in closed else readings(token, place == 0, cased)
        if (place == 0 or not cased) and {NAME, "plural"} <= {name for name, _ in found}:
            # No capital tells "Niels" from "wugs", but the verb does: "Niels sleeps", and "wugs sleep".
            wrong = "plural" if following.endswith("s") else NAME
            found = tuple(reading for reading in found if reading[0] != wrong)
        yield from ((place, place + 1, reading) for reading in found)
        run = run + 1 if found and token[0].isupper() else 0
        for start in range(place - min(run, LONGEST_NAME) + 1, place):
            yield start, place + 1, (NAME, constant_for(" ".join(tokens[start : place + 1])))


@lru_cache(maxsize=1 << 14)
def inflections(lemma: str, part: str) -> dict[str, tuple[str, ...]]:
    """The forms of a noun or verb, by class."""
    from lemminflect import getAllInflections, getAllInflectionsOOV

    forms = getAllInflections(lemma, part.upper()) or getAllInflectionsOOV(lemma, part.upper())
    forms = {"VBN": forms.get("VBD", ()), **forms, "NN": (lemma,), "VB": (lemma,)}
    return {
        name: tuple(dict.fromkeys(form for tag in tags for form in forms.get(tag, ())))
        for name, tags in TAGS[part].items()
    }


@lru_cache(maxsize=1 << 16)
def readings(token: str, first: bool = True, cased: bool = False) -> tuple[Reading, ...]:
    """What a token, as typed, may be. A capital says less about the `first` word of a sentence, and in a `cased`
    sentence, one that starts with a capital, an unknown word without one is no name."""
    from lemminflect import getAllLemmas

    word = normal(token)
    if not (word[0].isalpha() and word.isascii()):
        return ((NAME, word), ("singular", word), (ADJECTIVE, word)) if word[0].isalpha() else ()
    lemmas = {part.lower(): found for part, found in getAllLemmas(word).items()}
    proper = getAllLemmas(word, "PROPN").get("NOUN", ())
    found = list(_listed(word, lemmas) if lemmas else _guessed(word, proper))
    if token[0].isupper() and not first:
        found = [reading for reading in found if reading[0] not in TAGS["verb"]]
    classes = {name for name, _ in found}
    capital = token[0].isupper() and not (first and ("plural" in classes or "singular" not in classes))
    if capital or word in proper or not (lemmas or proper or (cased and not first)):
        found.append((NAME, word))
    if "plural" in classes or ("singular" in classes and (NAME, word) not in found):
        found.append((KIND, word))
    return tuple(dict.fromkeys((name, lemma + "_" * (lemma in RESERVED)) for name, lemma in found))


def _listed(word: str, lemmas: dict[str, tuple[str, ...]]) -> Iterator[Reading]:
    if "noun" in lemmas:
        noun = _SUPPLETIVE.get(word) or next((lemma for lemma in lemmas["noun"] if lemma != word), word)
        if noun == word:
            yield "singular", word
        if noun != word or inflections(word, "noun")["plural"][:1] == (word,):
            yield "plural", noun
    taken = set()
    for lemma in lemmas.get("verb", ()):
        if "past" in taken:  # The commoner verb is first: "saw" is "see" in the past.
            break
        for name, forms in inflections(lemma, "verb").items():
            if name not in taken and (
                word in forms or (name == "gerund" and word.endswith("ing") and word != lemma)
            ):
                taken.add(name)
                yield name, lemma
                if name == "present" and "noun" not in lemmas:  # Nearly any verb is also a noun.
                    yield "singular" if word == lemma else "plural", lemma
    if word.endswith("ing") and len(word) > 5 and "noun" in lemmas and "verb" not in lemmas:
        yield "gerund", _stem(word, "verb")
    if "adj" in lemmas and "gerund" not in taken:
        yield ADJECTIVE, word
    if "adv" in lemmas:
        yield ADVERB, word


def _guessed(word: str, proper: Sequence[str]) -> Iterator[Reading]:
    if proper:
        yield from [("singular", word), (ADJECTIVE, word)] if word in proper else [("plural", proper[0])]
    elif word.endswith("ly"):
        yield from [(ADVERB, word), (ADJECTIVE, word), ("singular", word)]
    elif word.endswith("s") and not word.endswith(("ss", "us", "is")):
        yield from [("plural", _stem(word, "noun")), ("present", _stem(word, "noun"))]
    elif word.endswith("ing") and len(word) > 5:
        yield from [("gerund", _stem(word, "verb")), ("singular", word)]
    elif word.endswith("ed") and len(word) > 4:
        yield from [("past", _stem(word, "verb")), ("participle", _stem(word, "verb")), (ADJECTIVE, word)]
    else:
        yield from [("singular", word), ("present", word), (ADJECTIVE, word)]


def _stem(word: str, part: str) -> str:
    from lemminflect import getAllLemmasOOV

    return str(getAllLemmasOOV(word, part.upper()).get(part.upper(), [word])[0] or word)


def inflected(rules: Rules) -> tuple[Rules, dict[str, str]]:
    """The rules with a lexicon entry for each form of a listed word, and each such form's lemma.

    A word with several meanings has each labelled apart, so that the learner can choose among them.
    """
    terminals: dict[str, list[str]] = {}
    for name, terminal in rules.terminals.items():
        terminals.setdefault(terminal.word_class or "", []).append(name)
    others = {declared_name(name).lower() for name in terminals.pop("", ()) if rules.terminals[name].declared}
    meanings = Counter(phrase for phrase, _ in {entry[:2] for entry in rules.entries})
    entries, lemmas = [], {}
    for entry in rules.entries:
        phrase, category = normal(entry.phrase), entry.category.lower()
        label = entry.form if meanings[entry.phrase] > 1 else entry.label
        if entry.category in terminals.get(LISTED, ()) or category.startswith("<"):
            entries.append(entry)
            continue
        if category in others:
            entries.append(entry._replace(label=label))
            continue
        if category and category not in PARTS_OF_SPEECH:
            choices = ", ".join([*PARTS_OF_SPEECH, *sorted(name for name in others if name[0] != "<")])
            raise SemparseError(
                f"the lexicon gives {phrase!r} the category {category!r}; use one of {choices}"
            )
        for part in [category] if category else PARTS_OF_SPEECH:
            for name, form in _forms(phrase, part):
                lemmas[form] = phrase
                entries += [Entry(form, entry.form, label, terminal) for terminal in terminals.get(name, ())]
    return rules._replace(entries=entries), lemmas | {lemma: lemma for lemma in lemmas.values()}


def _forms(phrase: str, part: str) -> Iterator[Reading]:
    """A phrase's forms. A noun inflects its last word and a verb its first."""
    words = phrase.split()
    if part not in TAGS or not words:
        yield part, phrase
        return
    place = 0 if part == "verb" else len(words) - 1
    for name, forms in inflections(words[place], part).items():
        for form in forms:
            yield name, " ".join([*words[:place], form, *words[place + 1 :]])
