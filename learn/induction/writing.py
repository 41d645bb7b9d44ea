"""Print a signature as a Lark grammar."""

import json
import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from ...grammar.logic.meanings import GROUPED, LOWER, SCOPE
from ...grammar.logic.printing import show
from ...grammar.logic.scope import RISE
from ...grammar.logic.terms import App, Copy, Hole, Splice, Term
from ...grammar.syntax.scanner import terminal_name
from .grounding import ROOT, Kind
from .signature import ANY_POSITION, Filling, Frame, Predicate, Signature, Slot, substituted

HEADER = """\
// A crude grammar, induced from examples: it says what is possible, and training learns what is likely.
// Edit it as you like, and train from it with `semparse train EXAMPLES -g THIS_FILE`.
//
// _ANY is any one word, and _ANY* skips words. Each `..._word` rule lists the words found for one predicate.
"""
GAP = "_ANY*"
MOST_WORDS = 12
Alternative = tuple[Sequence[str], Term | None]


def write_grammar(signature: Signature, words: Mapping[str, Sequence[str]], lifts: Sequence[str]) -> str:
    return _Writer(signature, words, lifts).text()


class _Writer:
    def __init__(
        self, signature: Signature, words: Mapping[str, Sequence[str]], lifts: Sequence[str]
    ) -> None:
        self.signature, self.words = signature, words
        self.lifts = [name for name in lifts if self.unary_frame(name.rstrip(RISE))]
        self.names: dict[Hashable, str] = {}
        self.taken = {"start", "number", "ordinal"}
        self.sections: dict[str, dict[str, list[Alternative]]] = {
            title: {} for title in ("Sentences", "Predicates", "What each argument may be", "Lexicon")
        }
        self.declared: set[str] = set()
        self.imports: set[str] = set()

    def text(self) -> str:
        self.sentences()
        for label in sorted({*self.signature.predicates, *self.signature.named}):
            self.predicate(label)
        lines = [HEADER]
        for title, rules in self.sections.items():
            lines += [f"// {title}\n", *(_rule(name, each) for name, each in rules.items())] if rules else []
        lines += ["_ANY: /\\S+/", '%ignore " "']
        lines += [f"%import numbers ({', '.join(sorted(self.imports))})"] if self.imports else []
        lines += (
            [f"%declare {' '.join(sorted(self.declared))}  // Filled by --lexicon."] if self.declared else []
        )
        return "\n".join(lines) + "\n"

    def name(self, key: Hashable, wish: str) -> str:
        """A rule's name, which Lark wants in lower-case ASCII."""
        if key not in self.names:
            plain = re.sub(r"[^a-z0-9]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", wish).lower()).strip("_")
            name = plain = plain if plain[:1].isalpha() else f"p_{plain}".rstrip("_")
            copies = 1
            while name in self.taken:
                name = f"{plain}_{(copies := copies + 1)}"
            self.taken.add(name)
            self.names[key] = name
        return self.names[key]

    def category(self, label: str) -> str:
        return self.name(label, label)

    def terminal(self, label: str) -> str:
        name = terminal_name(label)
        self.declared.add(name := name if name[:1].isalpha() else "ENTITY")
        return name

    def sentences(self) -> None:
        rules, wrapper = self.sections["Sentences"], self.signature.wrapper
        meaning: Term = App(SCOPE, (Hole(0), *self.lifts)) if self.lifts else Hole(0)
        sentence = self.name("whole sentence", "sentence")
        rules["start"] = [([sentence], App(wrapper, (meaning,)) if wrapper else meaning)]
        filling = self.signature.slots[ROOT]
        spanning = [label for label in filling.allowed if self.spans_sentence(label)]
        rules[sentence] = [([self.category(label)], None) for label in spanning]
        filling.allowed = [label for label in filling.allowed if label not in spanning]
        if filling.allowed or filling.literals:
            rules[sentence].append(([GAP, self.slot(ROOT), GAP], Hole(1)))

    def spans_sentence(self, label: str) -> bool:
        """Whether a predicate takes a list and is only ever the whole form, so that it owns every spare word."""
        predicate = self.signature.predicates.get(label)
        inner = any(label in filling.labels for slot, filling in self.signature.slots.items() if slot != ROOT)
        return bool(predicate and predicate.listed and not predicate.frames and not inner)

    def slot(self, slot: Slot) -> str:
        """The category for an argument: one label, a type that several slots share, or a union of its own."""
        filling, (head, position) = self.signature.slots[slot], slot
        labels = [label for label in filling.allowed if not self.spans_sentence(label)]
        labels += [name for name in self.lifts if name.rstrip(RISE) in labels and slot != ROOT]
        wish = f"{head or 'top'}_{'argument' if position == ANY_POSITION else f'argument_{position + 1}'}"
        alternatives = self.literals(slot, filling)
        if len(labels) == 1:
            alternatives.append(([self.category(labels[0])], None))
        elif labels:
            shared = self.name(tuple(labels), "expression" if position != ANY_POSITION else wish)
            self.sections["What each argument may be"][shared] = [
                ([self.category(each)], None) for each in labels
            ]
            alternatives.append(([shared], None))
        if len(alternatives) == 1 and alternatives[0][1] is None:
            return alternatives[0][0][0]
        self.sections["What each argument may be"][self.name(slot, wish)] = alternatives or [
            (["_ANY+"], Copy(0))
        ]
        return self.name(slot, wish)

    def literals(self, slot: Slot, filling: Filling) -> list[Alternative]:
        kinds, (head, position) = filling.literals, slot
        found: list[Alternative] = [([self.terminal(label)], None) for label in sorted(filling.listed)]
        if kinds[Kind.PART] and position != ANY_POSITION and terminal_name(head)[:1].isalpha():
            found.append(([self.terminal(f"{head}_{position + 1}")], None))
        for kind, category in ((Kind.NUMBER, "number"), (Kind.ORDINAL, "ordinal")):
            if kinds[kind]:
                self.imports.add(category)
                found.append(([category], None))
        if filling.copied:
            one_word = len(filling.copied) >= 50 or filling.copied.total() >= 1000
            words = "_ANY" if one_word and all(len(value) == 1 for value in filling.copied) else "_ANY+"
            found.append(([words], App(LOWER, (Copy(0),)) if kinds[Kind.LOWER] else Copy(0)))
        if filling.phrases:
            table: dict[Term, list[str]] = {}
            for phrase, values in sorted(filling.phrases.items()):
                table.setdefault(values.most_common(1)[0][0], []).append(_literal(phrase))
            name = self.name((slot, "phrases"), f"{head or 'top'}_phrase")
            entries = sorted(table.items(), key=lambda entry: show(entry[0]))
            self.sections["Lexicon"][name] = [([" | ".join(phrases)], value) for value, phrases in entries]
            found.append(([name], None))
        return found

    def word(self, label: str) -> str:
        name = self.name((label, "word"), f"{label}_word")
        listed = " | ".join(map(_literal, self.words.get(label, ())[:MOST_WORDS]))
        self.sections["Lexicon"][name] = [([f"({listed}) | _ANY" if listed else "_ANY"], label)]
        return name

    def unary_frame(self, label: str) -> Frame | None:
        frames = self.signature.predicates[label].frames if label in self.signature.predicates else {}
        return next((frame for frame in frames if frame.template == App(label, (Hole(0),))), None)

    def predicate(self, label: str) -> None:
        alternatives: list[Alternative] = (
            [([self.terminal(label)], None)] if label in self.signature.named else []
        )
        self.sections["Predicates"][self.category(label)] = alternatives
        if (predicate := self.signature.predicates.get(label)) is None:
            return
        if predicate.listed:
            alternatives += self.listing(label, predicate, predicate.listed)
        for frame, befores in sorted(predicate.frames.items(), key=lambda item: repr(item[0])):
            if befores.total() >= predicate.uses // 2000:  # Among thousands, a lone frame is a misreading.
                alternatives += [
                    self.saying(label, frame, place) for place in self.places(predicate, frame, befores)
                ]
        for name in self.lifts:
            if name.rstrip(RISE) == label and (unary := self.unary_frame(label)):
                lifted = unary._replace(template=App(name, (Hole(0),)))
                self.sections["Predicates"][self.category(name)] = [
                    self.saying(label, lifted, place) for place in (0, 1)
                ]

    def places(self, predicate: Predicate, frame: Frame, befores: Counter[int]) -> list[int | None]:
        """After how many of its arguments the predicate's word may come. None means that it has no word."""
        size, share = len(frame.order), predicate.anchored / predicate.uses
        if size == 0:
            return [0]
        slots = [
            self.signature.slots.get(each) if isinstance(each, tuple) else None for each in frame.arguments
        ]
        if all(filling and not filling.labels for filling in slots):  # Its arguments are plain values.
            return [None, *(sorted(set(befores) - {-1}) if share >= 0.8 else ())]
        wordless = [None] if size > 1 or 1 - share >= 0.1 else []
        return [
            *wordless,
            *(range(size + 1) if size <= 2 and len(predicate.frames) <= 6 else sorted(set(befores) - {-1})),
        ]

    def saying(self, label: str, frame: Frame, place: int | None) -> Alternative:
        parts: list[int | None] = list(frame.order)
        if place is not None:
            parts.insert(place, None)
        items = []
        for part in parts:
            argument = None if part is None else frame.arguments[part]
            name = (
                self.word(label)
                if argument is None
                else self.slot(argument)
                if isinstance(argument, tuple)
                else self.category(argument)
            )
            items += [GAP, name]
        meaning = substituted(
            frame.template, [Hole(2 * parts.index(hole)) for hole in range(len(frame.order))]
        )
        return items[1:], meaning

    def listing(self, label: str, predicate: Predicate, order: App) -> list[Alternative]:
        def meaning(position: int) -> Term:
            as_said = order == App(GROUPED, (Hole(0),))
            return App(label, (Splice(Hole(position) if as_said else substituted(order, [Hole(position)])),))

        slot = (label, ANY_POSITION)
        bare = App(label, tuple(entry for entry in order.args[1:] if type(entry) is App))
        may_be_bare = predicate.bare or bool(bare.args)
        if self.spans_sentence(label):
            return [([f"({GAP} {self.slot(slot)})+", GAP], meaning(0)), *[(["_ANY+"], bare)] * may_be_bare]
        items, item, word = self.name((label, "list"), f"{label}_list"), self.slot(slot), self.word(label)
        self.sections["Predicates"][items] = [
            ([item], App("[]", (Hole(0),))),
            ([items, GAP, item], App("[]", (Splice(Hole(0)), Hole(2)))),
        ]
        found: list[Alternative] = [([items], meaning(0)), *[([word], bare)] * may_be_bare]
        return [*found, ([word, GAP, items], meaning(2)), ([items, GAP, word], meaning(0))]


def _literal(phrase: str) -> str:
    return json.dumps(phrase, ensure_ascii=False)


def _rule(name: str, alternatives: Sequence[Alternative]) -> str:
    indent = "\n" + " " * min(len(name), 8) + "| "
    if all(meaning is None for _, meaning in alternatives):
        choices = [items[0] for items, _ in alternatives]
        return (
            f"{name}: "
            + indent.join(" | ".join(choices[n : n + 6]) for n in range(0, len(choices), 6))
            + "\n"
        )
    lines = []
    for items, meaning in dict.fromkeys((tuple(items), meaning) for items, meaning in alternatives):
        lines.append(" ".join(items) + ("" if meaning is None else f"  // => {show(meaning)}"))
    return f"{name}: {indent.join(lines)}\n"
