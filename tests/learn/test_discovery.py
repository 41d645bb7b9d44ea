import json
from random import Random

import pytest

from semparse.grammar.domains.tables.executor import TableExecutor
from semparse.learn.discovery import discover, remarks, roundest
from semparse.tables import connect_executor

RANDOM = Random(0)
CRATES = [
    (f"crate {chr(97 + n % 26)}{'x' * (n // 26)}", "pqr"[n % 3] * 3, 10 + 7 * n, RANDOM.randint(3, 90))
    for n in range(39)
]


@pytest.fixture
def found(write):
    def language(pairs):
        path = write(
            "crates.csv", "name,dock,mass,volume\n" + "".join(f"{a},{b},{c},{d}\n" for a, b, c, d in CRATES)
        )
        connect_executor(executor := TableExecutor(), path)
        discover(executor, pairs)
        filters = [
            (each.measure.name, each.sign, each.value)
            for each in executor.language.filters
            if each.sign != "="
        ]
        return [each.name for each in executor.language.measures[2:]], filters

    return language


def crates(wording, test):
    docks = ["ppp", "qqq", "rrr"]
    return [
        (wording.format(d), json.dumps([c[0] for c in CRATES if c[1] == d and test(c[2])])) for d in docks
    ]


def test_a_threshold_is_found_from_the_answers(found):
    assert found(crates("heavy crates at {}", lambda mass: mass > 200)) == ([], [("mass", ">", 200)])
    assert found(crates("light crates at {}", lambda mass: mass < 100)) == ([], [("mass", "<", 100)])


def test_a_stated_number_or_a_whole_set_is_no_threshold(found):
    assert found(crates("crates over 200 at {}", lambda mass: mass > 200)) == ([], [])
    assert found(crates("crates at {}", lambda mass: True)) == ([], [])


def test_a_ratio_is_found_from_the_answers(found):
    pairs = [(f"how dense is {name}", f"{mass / volume:.3f}") for name, _, mass, volume in CRATES[3:7]]
    assert found(pairs) == (["mass_per_volume"], [])


def test_a_stray_word_among_numbers_is_pointed_out(write):
    connect_executor(executor := TableExecutor(), write("t.csv", "name,mass\na,1\nb,2\nc,about 3\nd,4\n"))
    (remark,) = remarks(executor)
    assert "'mass' of 't' holds 'about 3'" in remark


def test_a_plain_column_is_no_formula(found):
    assert found([(f"mass of {name}", str(mass)) for name, _, mass, _ in CRATES]) == ([], [])


@pytest.mark.parametrize(
    ("low", "high", "want"), [(487, 523, 500), (141, 162, 150), (0.21, 0.3, 0.25), (-3, 2, 0), (5, 6, 5)]
)
def test_a_threshold_is_the_roundest_number_that_fits(low, high, want):
    assert roundest(low, high) == want
