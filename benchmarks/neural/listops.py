"""Generate ListOps training data (Nangia and Bowman 2018), leaving out the expressions of a test file.

    python benchmarks/neural/listops.py DATA/listops/test.tsv --rows 100000 --longest 40 > train.tsv

Only whole expressions are labelled: every tag of the trees is X.
"""

import argparse
import statistics
from collections.abc import Callable, Collection, Iterator
from random import Random

from semparse.data.examples import read_examples

OPERATORS: dict[str, Callable[[list[int]], int]] = {
    "[MIN": min,
    "[MAX": max,
    "[MED": lambda values: int(statistics.median(values)),
    "[SM": lambda values: sum(values) % 10,
}


def expression(random: Random, depth: int = 1) -> tuple[str, int, str]:
    """The text, value and tree of a list, drawn from the published distribution."""
    if depth > 1 and (depth == 20 or random.random() >= 0.25):
        digit = random.randrange(10)
        return str(digit), digit, f"(X {digit})"
    operator = random.choice(list(OPERATORS))
    texts, values, trees = zip(
        *[expression(random, depth + 1) for _ in range(random.randint(2, 5))], strict=True
    )
    tree = "(X " * (len(trees) + 1) + f"(X {operator})" + "".join(f" {child})" for child in [*trees, "(X ])"])
    return " ".join([operator, *texts, "]"]), OPERATORS[operator](list(values)), tree


def generate(rows: int, longest: int, excluded: Collection[str], seed: int = 0) -> Iterator[dict[str, str]]:
    random, seen = Random(seed), set(excluded)
    for _ in range(rows):
        text, value, tree = expression(random)
        while text in seen or text.count(" ") >= longest:
            text, value, tree = expression(random)
        seen.add(text)
        yield {"utterance": text, "label": str(value), "tree": tree}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("test", help="the file whose expressions are left out")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--longest", type=int, default=40, help="in tokens")
    arguments = parser.parse_args()
    excluded = {row.utterance for row in read_examples(arguments.test).rows}
    print("utterance\tlabel\ttree")
    for row in generate(arguments.rows, arguments.longest, excluded):
        print(*row.values(), sep="\t")


if __name__ == "__main__":
    main()
