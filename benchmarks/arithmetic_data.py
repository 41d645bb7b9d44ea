"""Random arithmetic utterances with the usual precedence, as TSV.

python benchmarks/arithmetic_data.py COUNT FEWEST MOST [SEED]
"""

import random
import sys

DIGITS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
OPERATORS = {"plus": "+", "minus": "-", "times": "*"}


def example(generator: random.Random, numbers: int, largest: int = 9) -> tuple[str, str, int]:
    """An utterance, its logical form and its value. A sign binds tightest, and operators go left to right."""
    words: list[str] = []
    terms: list[tuple[str, str, int]] = []
    for position in range(numbers):
        word = generator.choice(list(OPERATORS)) if position else "plus"
        digit, negated = generator.randint(1, largest), generator.random() < 0.15
        words += [word] * bool(position) + ["minus"] * negated + [DIGITS[digit - 1]]
        form, value = (f"neg({digit})", -digit) if negated else (str(digit), digit)
        if word == "times":
            word, left, product = terms.pop()
            form, value = f"*({left}, {form})", product * value
        terms.append((word, form, value))
    _, form, value = terms[0]
    for word, right, amount in terms[1:]:
        form, value = f"{OPERATORS[word]}({form}, {right})", value + (amount if word == "plus" else -amount)
    return " ".join(words), form, value


def examples(
    count: int, fewest: int, most: int, seed: int = 0, largest: int = 9
) -> list[tuple[str, str, int]]:
    generator = random.Random(seed)
    return [example(generator, generator.randint(fewest, most), largest) for _ in range(count)]


def as_tsv(rows: list[tuple[str, str, int]]) -> str:
    return "utterance\tlogical_form\tdenotation\n" + "".join("\t".join(map(str, row)) + "\n" for row in rows)


if __name__ == "__main__":
    sys.stdout.write(as_tsv(examples(*map(int, sys.argv[1:]))))
