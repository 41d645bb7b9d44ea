"""Random forms over random tables, against the same meanings written plainly in Python."""

import operator
import sqlite3
from contextlib import closing
from random import Random
from statistics import mean

import pytest

from semparse.grammar.domains.tables.database import Runaway
from semparse.grammar.domains.tables.executor import TableExecutor
from semparse.grammar.logic.reading import read_term
from semparse.grammar.logic.terms import App, Text
from semparse.tables import connect_executor

AWKWARD = ["O'Neil", 'say "hi"', "x'); DROP TABLE crew; --", "select", "a b;c", ":rows0", "%", "Zoë"]
COLOURS = ["select", "it's red", "--", "FROM x"]
SIGNS = {"above": operator.gt, "below": operator.lt, "at_least": operator.ge, "at_most": operator.le}
SIGNS["equal"] = operator.eq


class World:
    """Sets hold row numbers or, for colours, values."""

    def __init__(self, path, random):
        def sometimes(value):
            return value if random.random() < 0.85 else None

        self.names = {
            "group": ["O'Neil", "NULL", "a.b", "(", "IN"],
            "crew": [*AWKWARD, "select", "Ada", "Bo", "Cy"],
        }
        crew = range(len(self.names["crew"]))
        self.group = [sometimes(random.randrange(4)) for _ in crew]
        self.colour = [sometimes(COLOURS[n % 4]) for n in crew]
        self.score = [sometimes(random.randrange(6)) for _ in crew]
        self.likes = {(random.choice(crew), random.choice(crew)) for _ in range(20)}
        with closing(sqlite3.connect(path)) as database:
            database.executescript("""
                CREATE TABLE "group" (id INTEGER PRIMARY KEY, name);
                CREATE TABLE crew (id INTEGER PRIMARY KEY, name, "group" REFERENCES "group", "colour;", "sc""ore");
                CREATE TABLE likes (a REFERENCES crew, b REFERENCES crew, PRIMARY KEY (a, b)) WITHOUT ROWID;
            """)
            database.executemany('INSERT INTO "group" VALUES (?, ?)', enumerate(self.names["group"]))
            rows = zip(crew, self.names["crew"], self.group, self.colour, self.score, strict=True)
            database.executemany("INSERT INTO crew VALUES (?, ?, ?, ?, ?)", rows)
            database.executemany("INSERT INTO likes VALUES (?, ?)", self.likes)
            database.commit()

    def everything(self, kind):
        return set(self.colour) - {None} if kind == "colour" else set(range(len(self.names[kind])))

    def name(self, kind, thing):
        return thing if kind == "colour" else self.names[kind][thing]

    def related(self, source, target, thing, backwards):
        if source == target:
            pairs = {(b, a) for a, b in self.likes} if backwards else self.likes
        else:
            pairs = set(enumerate(self.group if "group" in (source, target) else self.colour))
            pairs = pairs if source == "crew" else {(b, a) for a, b in pairs}
        return {b for a, b in pairs if a == thing and b is not None}

    def scores(self, things):
        return [self.score[n] for n in things if self.score[n] is not None]

    def value(self, term):
        if type(term) not in (App, str):
            return getattr(term, "value", term)
        head, args = term if type(term) is App else (term, ())
        args = list(map(self.value, args))
        if head == "count":
            return [len(args[0])]
        kind, does, *rest = head.split(".")
        if kind == "sc_ore":
            scores = self.scores(args[0])
            function = {"max": max, "min": min, "sum": sum, "average": mean}.get(does)
            return scores if does == "of" else [function(scores)] if scores or does == "sum" else []
        return self.things(kind, does, rest, *args)

    def things(self, kind, does, rest, first=None, second=None):
        everything = self.everything(kind)
        if not rest:
            return {
                "all": lambda: everything,
                "named": lambda: {x for x in everything if self.name(kind, x) == first},
                "not": lambda: everything - first,
                "and": lambda: first & second,
                "or": lambda: first | second,
            }[does]()
        if does in ("of", "with"):
            return {y for x in first for y in self.related(rest[0], kind, x, does == "with")}
        if rest == ["sc_ore"]:
            amounts = {x: score for x, score in enumerate(self.score) if score is not None}
        else:
            amounts = {x: self.related(kind, rest[1], x, "reverse" in rest) for x in everything}
            amounts = {x: len(each if second is None else each & second) for x, each in amounts.items()}
            if kind == "colour":  # A value that no counted row holds forms no group.
                amounts = {x: amount for x, amount in amounts.items() if amount}
        if does in ("max", "min"):
            best = {"max": max, "min": min}[does]([amounts[x] for x in first if x in amounts], default=None)
            return {x for x in first if x in amounts and amounts[x] == best}
        bounds = self.scores(first) if type(first) is set else first if type(first) is list else [first]
        return {x for x in amounts if bounds and all(SIGNS[does](amounts[x], bound) for bound in bounds)}


def random_form(executor, types, depth, random):
    if "#name" in types:
        return Text(random.choice(AWKWARD[:4] + COLOURS[:2]))
    if "#number" in types and (len(types) == 1 or random.random() < 0.4):
        return random.randrange(5)
    types = executor.kinds if "#any" in types else types
    heads = [head for head, each in executor.operators.items() if each.gives in types]
    head = random.choice([head for head in heads if depth > 0 or head.endswith((".all", ".named"))] or heads)
    args = tuple(random_form(executor, each, depth - 1, random) for each in executor.operators[head].takes)
    return App(head, args) if args else head


def stepwise(executor, term):
    if type(term) not in (App, str):
        return getattr(term, "value", term)
    head, args = term if type(term) is App else (term, ())
    values = tuple(stepwise(executor, arg) for arg in args)
    return None if None in values else executor.step(head, values)


def connected(path, seed=0):
    world = World(path, Random(seed))
    connect_executor(executor := TableExecutor(), path)
    return world, executor


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("listed_rows", [1000, 3])
def test_sql_and_steps_agree_with_plain_python(tmp_path, monkeypatch, seed, listed_rows):
    monkeypatch.setattr("semparse.grammar.domains.tables.executor.LISTED_ROWS", listed_rows)
    world, executor = connected(tmp_path / "world.db", seed)
    random, plain, stepped = Random(seed), sqlite3.connect(tmp_path / "world.db"), 0
    for _ in range(300):
        form = random_form(executor, {each.gives for each in executor.operators.values()}, 3, random)
        want, kind = world.value(form), (form.head if type(form) is App else form).split(".")[0]
        want = [world.name(kind, thing) for thing in want] if type(want) is set else want
        assert executor.same(executor.execute(form), want), form
        printed = [cell for (cell,) in plain.execute(executor.extras(form)["sql"]) if cell is not None]
        assert set(printed) == set(executor.execute(form).cells)
        if (found := stepwise(executor, form)) and found.answer:
            assert executor.same(found, want), form
            stepped += 1
    assert stepped > 80


def test_forms_with_one_value_share_it(tmp_path):
    _, executor = connected(tmp_path / "world.db")
    twice = read_term("crew.not(crew.not(crew.named('Ada')))")
    assert stepwise(executor, twice) is stepwise(executor, read_term("crew.named('Ada')"))


def test_a_deep_form_runs_and_a_deeper_one_is_refused(tmp_path):
    world, executor = connected(tmp_path / "world.db")
    follow = next(head for head in executor.operators if head.startswith("crew.of.crew"))
    forms = ["crew.all"]
    for _ in range(60):
        forms.append(App(follow, (forms[-1],)))
    assert set(executor.execute(forms[14]).cells) == {world.name("crew", x) for x in world.value(forms[14])}
    with pytest.raises(Runaway, match="limit of 8 parts"):
        executor.execute(forms[60])


@pytest.mark.parametrize("form", ["crew.not(group.all)", "count('Ada')", "crew.named(crew.all)", "crew.not"])
def test_an_ill_typed_form_has_no_denotation(tmp_path, form):
    with pytest.raises(TypeError, match="takes"):
        connected(tmp_path / "world.db")[1].execute(read_term(form))


def test_the_connection_cannot_write(tmp_path):
    _, executor = connected(tmp_path / "world.db")
    with pytest.raises(Runaway, match="readonly"):
        executor.database.run("DELETE FROM crew")
