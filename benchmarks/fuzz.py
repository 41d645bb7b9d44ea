"""Feed one of our readers mutated input. Anything but a result or a SemparseError is a failure.

python benchmarks/fuzz.py terms|meanings|trees|models [--seconds 600] [--seed 0] [--out FOLDER]
python benchmarks/fuzz.py READER --replay FOLDER/READER-*

A run goes on after a failure, and keeps the shortest input of each kind. An input joins the corpus when it runs a
line of ours that none has run before. One input may take HANG CPU seconds and 1 GB. The kernels stay uncompiled, so
that an index out of bounds is an error.
"""

import argparse
import io
import json
import math
import os
import random
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
import zipfile
from collections import Counter, deque
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import semparse
from semparse import SemparseError
from semparse.data.trees import read_tree
from semparse.grammar.chart import jit
from semparse.grammar.chart.brackets import restrict_to_tree
from semparse.grammar.logic.printing import Notation, show
from semparse.grammar.logic.reading import read_term
from semparse.grammar.syntax.rules import Rules

ROOT = Path(__file__).resolve().parents[1]
MODELS = ROOT / "tests" / "learn" / "format1"
HANG = 5
TRACED = 8
"""One input in so many is traced for new lines, which is several times slower."""
SCRATCH = tempfile.TemporaryDirectory()

PIECES = [
    *"()[],.'\"`\\λ|$*@ \t\0‘’“”-+:#^?~{}/=", "\\x. ", "\\x y. ", "lambda ", "x(x)", "f(", "x", "y", "()", "[]", "`[]`",
    "$1", "$2", "$3", "$0", "*$1", "*$2", "text($1)", "text(", "@sorted(", "@grouped(", "@scope(", "@lower(", "@value(",
    "@power(", "@decimals(", "@times(", "@typed", "@token", "*@sorted($1, a)", "0", "-0.0", "1e999", "1e-999", "1e300",
    "9" * 400, "٣", "²", "İ", "\u2028", "\U0001f600", "-LRB-", "(\\f x. f(f(x)))", "(\\x. g(x, x))", "// =>", "// -2",
]  # fmt: skip
TERMS = [
    "answer(city(loc_2(stateid('new york'))))", "city('erie', _)", "f(a)(b, [1, -2.5e3, \"it's\"])", "(+ 1 (neg 2))",
    "¬(+ 3 1)", r"(\p. \y. likes(p, y))(y)", "(lambda x (f x `any name`))", "λx y. g(x, ‘a’, “b”)", r"'a\n\'b'",
    r"(\f x. f(f(f(x))))(\f x. f(f(x)))(g)(a)", r"(\x. x(x))(\x. x(a))", "(λx (f x))", "[]", "f()",
]  # fmt: skip
GRAMMARS = [
    'start: n\nn: D  // => 1 | 2\n | n op n  // => $2($1, $3)\n | s n  // => $1($2)\n | s q  // => $2($1)  // -1\n'
    'q: n  // => \\f. f($1)\nop: "b"  // => + | *\ns: "c"  // => neg\nD: "a" | /\\d+/\n',
    'start: "c"? item+ ["b"]  // => order(*@sorted($2, x, y(1)), $3)\nitem: "a"  // => x(1) | y(2)\n'
    ' | "b" _ANY+  // => z(@lower(text($2))) | [text($2), \'b\']\n_ANY: /\\S+/\n',
    'start: e  // => @scope($1, most^)\ne: "a"  // => a\n | ("b" | "c") e  // => most^($2) | f($1, $2)\n'
    ' | pair{e, "b"}\npair{x, y}: x y x~1..2  // => g($1, *@grouped($3, a))\n',
    '// @type start: t\n// @type np: e\n// @type vp: ((e -> t) -> t) -> t\n// @constant runs: e -> t\n'
    "// @shift lift: e -> (e -> t) -> t = \\x p. p(x)\nstart: np vp  // => $2($1)\n"
    'np: "a"  // => ann\nvp: "b" "a"?  // => \\q. q(runs)\n',
    'start: "c"* v  // => wait($2)\nv: n  // => @value($1)\nn: /\\d+/  // => $1\n | "a"  // => 3\n'
    ' | n "b" n  // => @add(@times($1, 10), @below(10, $3)) | @power($1, $3)\n%ignore ","\n',
]  # fmt: skip
UTTERANCES = ["a", "a b", "a b a", "c a", "c 12 b a", "c b a a"]
TREES = [
    "(S (NP (D the) (N view)) (VP was (A not) -LRB- good))",
    "(number (sign:neg minus) (number:3 three))",
    "(number (number:1 one) (op:+ plus) (number (sign minus) (lifted (number:2 two))))",
    "(start (item:x one) (item two (item:#2 one) (item one)) plus)",
]
TREE_GRAMMAR = (
    'start: item+ "plus"?  // => all(*$1)\nitem: "one"  // => x | y(1)\n | "two" item* item*  // => z($2, $3)'
)
VALUES = [
    None, True, 0, -1, 1, 2, 400, 2**31, -(2**31), 10**30, 0.5, 1e38, -1e308, math.nan, math.inf, "", "a", "(", "start",
    "$9", "text($1)", "*$1", "(a+)+$", "\ud800", "\0", "?", [], [[]], [None], [""], [0, 0, 0], {}, {"a": 1},
]  # fmt: skip
QUESTIONS = ["fan off", "minus two", "Pavel Kowal born", "Ann sleeps", "open the den", "a b", "c a", ""]
SHARES = {"written": 16, "neural": 4, "induced": 6, "tables": 6}


def random_term(rng, depth=4):
    """Well formed, so that it gets past the reader to what lies behind."""
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(
            ["x", "x", "y", "y", "a", "$1", "$1", "$1", "$2", "text($1)", "1", "-2.5", "'b'", "[]"]
        )
    if rng.random() < 0.25:
        return f"(\\{rng.choice('xy')}. {random_term(rng, depth - 1)})"
    args = [random_term(rng, depth - 1) for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3]))]
    listed = ", ".join("*" * (arg[0] in "$@" and rng.random() < 0.4) + arg for arg in args)
    head = rng.choice([*["f", "x"] * 3, *(piece[:-1] for piece in PIECES if re.fullmatch(r"@\w+\(", piece))])
    return rng.choice(
        [f"[{listed}]", f"{head}({listed})", *[f"({random_term(rng, depth - 1)})({listed})"] * 2]
    )


def mutated(text, others, rng):
    for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 6])):
        cuts = [0, *(match.end() for match in re.finditer(r"\w+|.", text[:2000], re.DOTALL))]
        start = rng.choice(cuts) if rng.random() < 0.8 else rng.randint(0, len(text))
        end = rng.choice([start, start, *[cut for cut in cuts if cut > start][:8]])
        part, other, roll = text[start:end], rng.choice(others), rng.random()
        if roll < 0.35:
            part = rng.choice(PIECES)
        elif roll < 0.5:
            part = random_term(rng, rng.randint(1, 5))
        elif roll < 0.6:
            part = ""
        elif roll < 0.75:
            part = rng.choice([other, other[rng.randint(0, len(other)) :][: rng.randint(1, 40)]])
        elif roll < 0.9:
            times = rng.choice([1] * 30 + [2, 3, 3, 5, 30, 399, 401, 5000])
            part = (rng.choice([*PIECES, "f", "(X"]).rstrip("(") + "(") * times + part + ")" * times
        elif roll < 0.97:
            part *= rng.choice([2] * 20 + [3, 10, 30, 400, 5000])
        else:
            part = chr(rng.choice([rng.randrange(256), rng.randrange(0xD800)]))
        text = (text[:start] + part + text[end:])[:200_000]
    return text


def scratch(name, content):
    path = Path(SCRATCH.name, name)
    path.write_bytes(content)
    return path


def use(model, utterances):
    """Parse, and ask for all that the commands print. Gives the readings."""
    readings = []
    for best in model.parse_batch(utterances, 2):
        for result in [best, *best.alternatives]:
            json.dumps(result.as_dict(), allow_nan=False)
            result.text(), result.tree()
            readings += [result] * (result.error is None)
    return readings


class Text:
    """A reader of text, whose inputs are kept as UTF-8."""

    def __init__(self, seeds):
        self.corpus = [seed.encode() for seed in seeds]

    def mutate(self, data, rng):
        return mutated(data.decode(), [rng.choice(self.corpus).decode()], rng).encode()


class Terms(Text):
    def __init__(self):
        super().__init__(TERMS)

    def mutate(self, data, rng):
        return random_term(rng, 6).encode() if rng.random() < 0.1 else super().mutate(data, rng)

    def run(self, data):
        term = read_term(data.decode())
        for style in ("call", "sexpr"):
            if len(text := show(term, Notation(style))) < 500:
                try:
                    again = read_term(text)
                except SemparseError as error:
                    raise AssertionError("a printed term cannot be read") from error
                assert again == term, "a printed term reads back as another"


class Meanings(Text):
    def __init__(self):
        super().__init__(GRAMMARS)

    def mutate(self, data, rng):
        text = data.decode()
        if not (meanings := list(re.finditer(r"(?<=// => ).*", text))) or rng.random() < 0.25:
            return super().mutate(data, rng)
        old = rng.choice(meanings)
        new = mutated(old[0], TERMS + re.findall(r"// => (.*)", "".join(GRAMMARS)), rng)
        new = random_term(rng) if rng.random() < 0.4 else new
        return (text[: old.start()] + new + text[old.end() :]).encode()

    def run(self, data):
        parser = semparse.load_grammar(scratch("fuzz.lark", data))
        for reading in use(parser, UTTERANCES)[:2]:
            parser.evaluate([{"utterance": reading.utterance, "logical_form": reading.logical_form}])
        rules = parser.grammar.rules
        again = Rules.from_json(json.loads(json.dumps(rules.to_json())))
        assert [p.meaning for p in again.productions] == [p.meaning for p in rules.productions], "saved wrong"


class Trees(Text):
    def __init__(self):
        super().__init__(TREES)
        names = ["arithmetic-lifted", scratch("trees.lark", TREE_GRAMMAR.encode())]
        self.grammars = [semparse.load_grammar(name).grammar for name in names]

    def run(self, data):
        text = data.decode()
        try:
            tree = read_tree(text)
            assert len(tree.spans()) == 2 * len(tree.words) - 1, "a tree is not binary"
            assert len(text) > 5000 or read_tree(str(tree)) == tree, "a printed tree reads back as another"
        except SemparseError:
            pass
        utterance = re.sub(r"\(\s*[^\s()]*|\)", " ", text).replace("-LRB-", "(")
        for grammar in self.grammars:
            restrict_to_tree(grammar.restrictor, grammar.scan([utterance]).sentences[0], text, {"¬": "neg"})


class Models:
    def __init__(self):
        paths = [
            path
            for path in sorted(MODELS.glob("*.model"))
            if "neural" not in path.stem or find_spec("transformers")
        ]
        # The small ones run hundreds of times as fast as the English grammar.
        self.corpus = [
            path.read_bytes() for path in paths for _ in range(SHARES.get(path.stem.split("-")[0], 1))
        ]
        self.corpus += [self.saved(text) for text in GRAMMARS for _ in range(6)]

    def saved(self, grammar):
        semparse.load_grammar(scratch("fuzz.lark", grammar.encode())).save(path := scratch("fuzz.model", b""))
        return path.read_bytes()

    def mutate(self, data, rng):
        if rng.random() < 0.15:
            return self.damaged(data, rng)
        try:
            members = dict(unzipped(data))
            name = "model.json" if rng.random() < 0.8 else rng.choice(list(members))
            if rng.random() < 0.1:
                members[name] = self.damaged(members[name], rng)
            elif name == "model.json":
                members[name] = json.dumps(self.changed(json.loads(members[name]), rng)).encode()
            else:
                np.save(buffer := io.BytesIO(), self.reshaped(np.load(io.BytesIO(members[name])), rng))
                members[name] = buffer.getvalue()
        except Exception:  # The input was damaged already.
            return self.damaged(data, rng)
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content)
        return buffer.getvalue()

    def damaged(self, data, rng):
        near = rng.randrange(300)  # Headers are at the two ends.
        at = rng.choice([near, max(len(data) - near, 0), rng.randint(0, len(data))])
        new = rng.choice(
            [b"", b"\xff" * 4, b"\0" * 4, b"9" * 9, bytes([rng.randrange(16)]), rng.randbytes(1)]
        )
        return data[:at] + new + data[at + rng.choice([len(new)] * 6 + [0, 1, len(data)]) :]

    def changed(self, value, rng, depth=0):
        if value and isinstance(value, dict | list) and (depth < 2 or rng.random() < 0.9):
            keys = list(value) if isinstance(value, dict) else range(len(value))
            key, roll = "model" if depth == 0 and rng.random() < 0.97 else rng.choice(keys), rng.random()
            key = "rules" if "rules" in keys and rng.random() < 0.4 else key
            if roll < 0.03:
                del value[key]
            elif roll < 0.07:
                value[key] = value[rng.choice(keys)]
            elif roll < 0.09 and isinstance(value, list):
                value += [value[key]] * rng.choice([1, 1, 1000])
            else:
                value[key] = self.changed(value[key], rng, depth + 1)
            return value
        if isinstance(value, str) and rng.random() < 0.5:
            return mutated(value, TERMS, rng)
        return rng.choice(VALUES)

    def reshaped(self, array, rng):
        roll = rng.random()
        if roll < 0.5 and array.size:
            odd = (
                [math.nan, math.inf, 3e38, -3e38] if array.dtype.kind == "f" else [-1, 0, 2**31 - 1, -(2**31)]
            )
            array.flat[rng.choice([rng.randrange(array.size), slice(None)])] = rng.choice(odd)
            return array
        if roll < 0.75:
            return array.astype(rng.choice(["i1", "u8", "f2", "f8", ">f4", "c8", "?", "U3", "M8[s]"]))
        return rng.choice(
            [array[:0], array[1:], array[::-1], array[None], array.T, array.sum(), np.tile(array, 2)]
        )

    def run(self, data):
        model = semparse.load(scratch("fuzz.model", data))
        use(model, QUESTIONS)
        model.curve(), model.usual_column()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


READERS = {"terms": Terms, "meanings": Meanings, "trees": Trees, "models": Models}


class Hang(BaseException):
    pass


def interrupt(*_):
    raise Hang


@cache
def is_ours(file):
    return any(folder in Path(file).parts[-4:] for folder in ("grammar", "data", "learn", "api"))


def outcome(reader, data, lines=None):
    """`read`, `refused`, or the kind and place of a failure. Adds to `lines` those that ran."""

    def trace(frame, *_):
        lines.add((frame.f_code, frame.f_lineno))
        return trace

    try:
        try:
            signal.setitimer(signal.ITIMER_PROF, HANG)
            if lines is not None:
                sys.settrace(lambda frame, *_: trace if is_ours(frame.f_code.co_filename) else None)
            reader.run(data)
        finally:
            sys.settrace(None)
            signal.setitimer(signal.ITIMER_PROF, 0)
    except SemparseError as error:
        return "ran out of memory" if isinstance(error.__cause__, MemoryError) else "refused"
    except (Exception, Hang) as error:
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        code = [frames[0], *(frame for frame in frames if is_ours(frame.f_code.co_filename))][-1].f_code
        detail = error if isinstance(error, AssertionError) else ""
        return f"{type(error).__name__} in {Path(code.co_filename).name}:{code.co_name} {detail}".strip()
    return "read"


def fuzz(name, reader, seconds, seed, out):
    rng, seeds, lines = random.Random(seed), list(reader.corpus), set()
    bred = deque(seeds, 1000)
    counts, failures, stop = Counter(), {}, time.process_time() + seconds
    stopped = []
    signal.signal(signal.SIGTERM, lambda *_: stopped.append(True))  # Still print what was found.
    while time.process_time() < stop and not stopped:
        data = reader.mutate(rng.choice(rng.choice([seeds, reader.corpus, bred])), rng)
        began = time.process_time()
        counts[found := outcome(reader, data)] += 1
        if found not in ("read", "refused"):
            if found not in failures or len(data) < failures[found].stat().st_size:
                failures.setdefault(found, out / f"{name}-{seed}-{len(failures)}").write_bytes(data)
        elif time.process_time() - began < 0.05 and rng.randrange(TRACED) == 0:
            before = len(lines)
            outcome(reader, data, lines)
            if len(lines) > before:
                reader.corpus.append(data)
            elif found == "read" and len(data) < 400:  # Valid inputs breed, so that mutations pile up.
                bred.append(data)
    spent = time.process_time() - stop + seconds
    print(f"{name}: {counts.total():,} inputs in {spent:.0f} CPU s reached {len(lines):,} lines")
    for found, count in counts.most_common():
        print(f"{count:>11,}  {found}  {failures.get(found, '')}")
    return failures


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("reader", choices=READERS)
    options.add_argument("--seconds", type=int, default=600)
    options.add_argument("--seed", type=int, default=0)
    options.add_argument("--out", type=Path, default=Path("build/fuzz"))
    options.add_argument("--replay", type=Path, nargs="+", default=[])
    args = options.parse_args()
    args.out, replay = args.out.resolve(), {path: path.read_bytes() for path in args.replay}
    os.chdir(ROOT)  # The tables model names its file from here.
    jit.WORTH_COMPILING = math.inf
    reader = READERS[args.reader]()
    for seed in dict.fromkeys(
        reader.corpus
    ):  # This also imports what is imported late, before memory is capped.
        reader.run(seed)
    cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 2**30
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    signal.signal(signal.SIGPROF, interrupt)
    if args.replay:
        found = {path: outcome(reader, data) for path, data in replay.items()}
        print("\n".join(f"{path}: {each}" for path, each in found.items()))
        sys.exit(not {*found.values()} <= {"read", "refused"})
    args.out.mkdir(parents=True, exist_ok=True)
    sys.exit(bool(fuzz(args.reader, reader, args.seconds, args.seed, args.out)))


if __name__ == "__main__":
    main()
