"""Parse with meanings: semparse against NLTK's feature chart parser with SEM, on one fragment, in one run.

    python benchmarks/english_speed.py

Both grammars accept the same sentences, and the formulas are checked to be the same. Times are CPU seconds, from
text to a reduced formula, after each parser has been built and warmed up.
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

from nltk.grammar import FeatureGrammar
from nltk.parse import FeatureChartParser
from nltk.sem import Expression

import semparse
from semparse.grammar.logic.formulas import show_formula

NAMES = ["john", "mary", "alice", "tom"]
NOUNS = ["student", "teacher", "cat", "dog", "book", "farmer"]
ADJECTIVES = ["happy", "old", "tall", "clever"]
INTRANSITIVE = ["sleep", "sing", "laugh"]
TRANSITIVE = ["read", "like", "see", "admire"]
SENTENCES, NLTK_SENTENCES = 4000, 200

LARK = r"""
// @type start: t
// @type np: (e -> t) -> t
// @type vp, nom, noun: e -> t
// @type tv: e -> e -> t
start: np vp          // => $1($2)
np: det nom           // => $1($2)
  | name              // => \p. p($1)
nom: noun
   | adj noun         // => \x. and($2(x), $1(x))
   | noun "that" vp   // => \x. and($1(x), $3(x))
vp: iv
  | tv np             // => \x. $2(\y. $1(y, x))
det: "every"          // => \n p. forall(\x. implies(n(x), p(x)))
   | "a"              // => \n p. exists(\x. and(n(x), p(x)))
   | "no"             // => \n p. not(exists(\x. and(n(x), p(x))))
"""
FCFG = r"""
% start S
S[SEM=<?np(?vp)>] -> NP[SEM=?np] VP[SEM=?vp]
NP[SEM=<?det(?nom)>] -> Det[SEM=?det] Nom[SEM=?nom]
Nom[SEM=?noun] -> N[SEM=?noun]
Nom[SEM=<\x.(?noun(x) & ?adj(x))>] -> Adj[SEM=?adj] N[SEM=?noun]
Nom[SEM=<\x.(?noun(x) & ?vp(x))>] -> N[SEM=?noun] 'that' VP[SEM=?vp]
VP[SEM=?verb] -> IV[SEM=?verb]
VP[SEM=<?verb(?np)>] -> TV[SEM=?verb] NP[SEM=?np]
Det[SEM=<\P Q.all x.(P(x) -> Q(x))>] -> 'every'
Det[SEM=<\P Q.exists x.(P(x) & Q(x))>] -> 'a'
Det[SEM=<\P Q.-exists x.(P(x) & Q(x))>] -> 'no'
"""
CLASSES = [
    ("name", "{0}", r"NP[SEM=<\P.P({0})>]", NAMES, ""),
    ("noun", r"\x. {0}(x)", r"N[SEM=<\x.{0}(x)>]", NOUNS, ""),
    ("adj", r"\x. {0}(x)", r"Adj[SEM=<\x.{0}(x)>]", ADJECTIVES, ""),
    ("iv", r"\x. {0}(x)", r"IV[SEM=<\x.{0}(x)>]", INTRANSITIVE, "s"),
    ("tv", r"\y x. {0}(x, y)", r"TV[SEM=<\X x.X(\y.{0}(x,y))>]", TRANSITIVE, "s"),
]


def grammars() -> tuple[str, str]:
    lark, fcfg = LARK, FCFG
    for category, meaning, rule, words, ending in CLASSES:
        lark += f"{category}: " + " | ".join(f'"{w}{ending}" // => {meaning.format(w)}\n' for w in words)
        fcfg += "".join(f"{rule.format(w)} -> '{w}{ending}'\n" for w in words)
    return lark, fcfg


def noun_phrase(random: Random, depth: int) -> str:
    if random.random() < 0.25:
        return random.choice(NAMES)
    determiner, noun, choice = random.choice(["every", "a", "no"]), random.choice(NOUNS), random.random()
    if depth and choice < 0.4:
        return f"{determiner} {noun} that {verb_phrase(random, depth - 1)}"
    return f"{determiner} {random.choice(ADJECTIVES)} {noun}" if choice < 0.7 else f"{determiner} {noun}"


def verb_phrase(random: Random, depth: int) -> str:
    if random.random() < 0.25:
        return f"{random.choice(INTRANSITIVE)}s"
    return f"{random.choice(TRANSITIVE)}s {noun_phrase(random, depth)}"


def timed(parse_all, texts: list[str]) -> tuple[list, float]:
    """The formulas, and the CPU seconds for one sentence."""
    start = time.process_time()
    formulas = parse_all(texts)
    return formulas, (time.process_time() - start) / len(texts)


def sentences(count: int) -> list[str]:
    random, distinct = Random(0), {}
    while len(distinct) < count:
        distinct[f"{noun_phrase(random, 2)} {verb_phrase(random, 2)}"] = None
    return random.sample(list(distinct), len(distinct))


def nltk_parser() -> Callable[[list[str]], list]:
    """From sentences to their reduced formulas."""
    peer = FeatureChartParser(FeatureGrammar.fromstring(grammars()[1]))
    return lambda texts: [next(peer.parse(text.split())).label()["SEM"].simplify() for text in texts]


def main() -> None:
    texts = sentences(2 * SENTENCES)
    warm_up, texts = texts[:SENTENCES], texts[SENTENCES:]
    (lark, _), with_nltk = grammars(), nltk_parser()
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "fragment.lark")).write_text(lark)
        fragment = semparse.load_grammar(path)

    with_nltk(warm_up[:5])
    want, slow = timed(with_nltk, texts[:NLTK_SENTENCES])
    print(f"{sum(len(text.split()) for text in texts) / len(texts):.1f} words a sentence")
    print(f"NLTK, the fragment: {1000 * slow:.2f} ms a sentence")
    for name, parser in (("the fragment", fragment), ("all of english", semparse.load_grammar("english"))):
        list(parser.parse_many(warm_up))
        have, fast = timed(
            lambda texts, parser=parser: [each.term for each in parser.parse_many(texts)], texts
        )
        same = sum(
            Expression.fromstring(show_formula(a, "nltk")) == b for a, b in zip(have, want, strict=False)
        )
        print(f"semparse, {name}: {1000 * fast:.3f} ms, {slow / fast:.0f} times as fast; ", end="")
        print(f"{same} of {len(want)} formulas are NLTK's")


if __name__ == "__main__":
    main()
