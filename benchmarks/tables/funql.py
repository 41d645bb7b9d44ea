"""An executor for GeoQuery's FunQL forms, written as a user would write one on semparse's query layer.

    semparse evaluate -m forms.model test.tsv --executor benchmarks/tables/funql.py --tables GEOQUERY/tables

FunQL is untyped, so a value here is a set for each kind of thing, and the predicates around it pick out kinds.
"""

from functools import reduce

from semparse.grammar.domains.tables import queries
from semparse.grammar.domains.tables.executor import QueryExecutor
from semparse.grammar.domains.tables.language import Measure
from semparse.grammar.domains.tables.queries import Values
from semparse.grammar.logic.terms import App, Text

POINTS = ("highest_point", "lowest_point")
IN_STATES = ("city", "capital", "river", "lake", "mountain", *POINTS)
TYPES = {name: (name,) for name in ("state", "city", "river", "lake", "mountain", "capital")} | {
    "place": POINTS
}
NAMES = {"stateid": ("state",), "riverid": ("river",), "countryid": ("country",), "placeid": POINTS}
NAMES |= {"cityid": ("city", "capital")}
# Each relation's pairs of kinds: `loc_1` goes from the first to the second, and `loc_2` back.
RELATIONS = {
    "loc": [(kind, "state") for kind in IN_STATES] + [(kind, "country") for kind in ("state", *IN_STATES)],
    "traverse": [("river", "state"), ("river", "country")],
    "next_to": [("state", "state")],
    "capital": [("state", "capital")],
    "high_point": [("state", "highest_point")],
    "low_point": [("state", "lowest_point")],
}
ELEVATION = {
    "highest_point": "highest_elevation",
    "lowest_point": "lowest_elevation",
    "mountain": "elevation",
}
MEASURES = {
    "population_1": dict.fromkeys(["state", "city", "country"], "population"),
    "area_1": dict.fromkeys(["state", "lake", "country"], "area"),
    "density_1": dict.fromkeys(["state", "country"], "density"),
    "len": {"river": "length"},
    "elevation_1": ELEVATION,
    "size": {"state": "area", "city": "population", "river": "length", "lake": "area", **ELEVATION},
}
SUPERLATIVES = {
    **{"largest": ("MAX", "size"), "smallest": ("MIN", "size")},
    **{"longest": ("MAX", "len"), "shortest": ("MIN", "len")},
    **{"highest": ("MAX", "elevation_1"), "lowest": ("MIN", "elevation_1")},
}
COMPARATIVES = {"longer": (">", "len"), "higher_2": (">", "elevation_1"), "lower_2": ("<", "elevation_1")}
COMPARATIVES |= {"higher_1": ("<", "elevation_1"), "lower_1": (">", "elevation_1")}
MAJOR = {"city": ("population", 150_000), "river": ("length", 750)}


class FunQL(QueryExecutor):
    def build(self, term, statement):
        return _Builder(self.language, statement).answer(term)


class _Builder:
    """Sets are dictionaries from a kind's name to its `Things`."""

    def __init__(self, language, statement):
        self.statement, self.kinds = statement, {kind.name: kind for kind in language.kinds}
        self.relations = {(each.source.name, each.target.name): each for each in language.relations[::-1]}
        self.capitals = next(each for each in language.relations if each.name == "of.state.capital")
        self.relations["state", "city"] = self.relations["city", "state"].reverse()
        self.amounts = {(each.kind.name, each.name): queries.amount(each) for each in language.measures}
        for kind in MEASURES["density_1"]:
            density = Measure("density", self.kinds[kind], ("population", "area"), formula="per")
            self.amounts[kind, "density"] = queries.amount(density)

    def answer(self, term):
        head, args = _parts(term)
        if head == "answer":
            return self.answer(*args)
        if head == "count":
            sets = self.sets(*args)
            counts = [
                queries.count(things)
                for kind, things in sets.items()
                if kind != "capital" or "city" not in sets
            ]
            total = " + ".join(f"({each.sql})" for each in counts) or "0"
            return counts[0] if len(counts) == 1 else Values(f"SELECT {total}", single=True)
        if head == "sum" or (head in SUPERLATIVES and _parts(*args)[0] in MEASURES):
            measure, (inner,) = _parts(*args)
            function = "SUM" if head == "sum" else SUPERLATIVES[head][0]
            return queries.aggregate(function, *self.measured(measure, self.sets(inner))[0])
        if head in MEASURES:
            parts = [queries.values(*each) for each in self.measured(head, self.sets(*args))]
        else:
            parts = list(self.sets(term).values())
        return reduce(queries.together, parts) if parts else Values("SELECT NULL WHERE FALSE")

    def sets(self, term):
        return {
            kind: self.statement.shortened(things) for kind, things in self.denoted(*_parts(term)).items()
        }

    def denoted(self, head, args):
        if head == "all":
            return {name: self.all(name) for name in ("state", "country", *IN_STATES)}
        if head in NAMES:
            return self.named(head, *args)
        if head in ("intersection", "exclude"):
            first, second = map(self.sets, args)
            second = self.with_capitals(second)
            if head == "intersection":
                return {kind: queries.both(first[kind], second[kind]) for kind in first if kind in second}
            return first | {
                k: queries.both(first[k], queries.others(second[k])) for k in first if k in second
            }
        (arg,) = args
        if head in ("most", "fewest"):
            return self.most("MAX" if head == "most" else "MIN", arg)
        if head in ("largest_one", "smallest_one"):
            measure, (inner,) = _parts(arg)
            return self.extreme("MAX" if head == "largest_one" else "MIN", measure, inner)
        if head in SUPERLATIVES:
            return self.extreme(*SUPERLATIVES[head], arg)
        if head == "elevation_2":
            return {
                k: queries.compared(self.kinds[k], self.amounts[k, ELEVATION[k]], "=", arg) for k in POINTS
            }
        if (
            head == "capital" and _parts(arg)[0] == "city"
        ):  # Some capitals are missing from the table of cities.
            (arg,) = _parts(arg)[1]
        return self.applied(head, self.sets(arg))

    def applied(self, head, sets):
        if head in TYPES:
            sets = (
                self.with_capitals(sets)
                if head == "capital"
                else self.as_cities(sets)
                if head == "city"
                else sets
            )
            return {kind: sets[kind] for kind in TYPES[head] if kind in sets}
        if head == "major":
            return {
                kind: things.having(f"{self.amounts[kind, MAJOR[kind][0]]} > {MAJOR[kind][1]}")
                for kind, things in self.as_cities(sets).items()
                if kind in MAJOR
            }
        if head in COMPARATIVES:
            sign, measure = COMPARATIVES[head]
            return {
                things.kind.name: queries.compared(things.kind, amount, sign, things)
                for amount, things in self.measured(measure, sets)
            }
        found = {}
        for source, target in _pairs(head):
            if source in sets:
                things = self.related(sets[source], target)
                found[target] = queries.either(found[target], things) if target in found else things
        return found

    def all(self, kind):
        return queries.everything(self.kinds[kind])

    def named(self, head, name, state="_"):
        sets = {kind: queries.named(self.kinds[kind], name.value) for kind in NAMES[head]}
        if type(state) is Text:
            inside = self.related(queries.named(self.kinds["state_abbreviation"], state.value), "city")
            return {"city": queries.both(sets["city"], inside)}
        return sets

    def related(self, things, target):
        if "country" in (things.kind.name, target):  # Everything is in the one country.
            is_sure = things.kind.name == "country"
            return self.all(target) if is_sure else self.all(target).having(f"EXISTS ({things.select('1')})")
        # A point such as "pacific ocean" means its row, and not every state that it is the lowest point of.
        return queries.follow(self.relations[things.kind.name, target], things._replace(loose=False))

    def as_cities(self, sets):
        if "capital" in sets and "city" not in sets:
            return sets | {"city": queries.follow(self.capitals, self.related(sets["capital"], "state"))}
        return sets

    def with_capitals(self, sets):
        if "city" in sets and "capital" not in sets:
            return sets | {
                "capital": self.related(queries.follow(self.capitals.reverse(), sets["city"]), "capital")
            }
        return sets

    def measured(self, measure, sets):
        """(amount, things) for each kind that has the measure."""
        sets = self.as_cities(sets)
        return [
            (self.amounts[kind, name], sets[kind]) for kind, name in MEASURES[measure].items() if kind in sets
        ]

    def extreme(self, function, measure, term):
        sets = self.sets(_mountains_as_places(term))
        if all(point in sets for point in POINTS):
            del sets[POINTS[function == "MAX"]]
        found = [queries.extreme(function, *each) for each in self.measured(measure, sets)[:1]]
        return {things.kind.name: things for things in found}

    def most(self, function, term):
        """`most(state(loc_1(x)))`: of the states, those that the most of x are located in."""
        head, (inner,) = _parts(term)
        filters = []
        while head in TYPES or head == "major":
            filters.append(head)
            head, (inner,) = _parts(inner)
        candidates = reduce(
            lambda sets, name: self.applied(name, sets), filters[::-1], self.denoted("all", ())
        )
        counted = self.sets(inner)
        for source, target in _pairs(head):
            if source in counted and target in candidates and (target, source) in self.relations:
                return {
                    target: queries.most(
                        function, self.relations[target, source], candidates[target], counted[source]
                    )
                }
        return {}


def _parts(term):
    return term if type(term) is App else (term, ())


def _pairs(head):
    name, _, place = str(head).rpartition("_")
    return [pair if place == "1" else pair[::-1] for pair in RELATIONS[name]]


def _mountains_as_places(term):
    """In the corpus, the highest mountain of a state is its highest point."""
    head, args = _parts(term)
    return (
        App("place" if head == "mountain" else head, tuple(map(_mountains_as_places, args))) if args else term
    )


executor = FunQL()
