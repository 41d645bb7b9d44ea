"""Run GeoQuery's gold FunQL forms, and list those whose answer differs from the one in `answers/`.

python benchmarks/tables/gold_forms.py GEOQUERY
"""

import csv
import sys
from pathlib import Path

from funql import executor

from semparse.grammar.logic.reading import read_term
from semparse.tables import connect_executor


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def main(folder):
    connect_executor(executor, folder / "tables")
    forms = {row["id"]: row["logical_form"] for row in rows(folder / "all.tsv")}
    examples, wrong = rows(folder / "answers/train.tsv") + rows(folder / "answers/test.tsv"), 0
    for row in examples:
        value = executor.execute(read_term(forms[row["id"]]))
        if not executor.same(value, executor.read(row["denotation"])):
            wrong += 1
            print(
                row["id"], forms[row["id"]], row["denotation"][:70], str(executor.plain(value))[:70], sep="\t"
            )
    print(f"{len(examples) - wrong} of {len(examples)} agree: {1 - wrong / len(examples):.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
