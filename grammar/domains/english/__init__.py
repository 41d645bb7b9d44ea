"""A fragment of English. Its forms have denotations only once a world is given."""

from typing import Any

from ...errors import SemparseError
from ...executor import Executor
from ...logic.terms import Term


class NoWorld(Executor):
    def execute(self, term: Term, known: dict[Term, Any] | None = None) -> None:
        return None

    def key(self, expected: Any = None) -> Any:
        if expected is not None:
            raise SemparseError("truth values and answers need a world; give its facts with --world FILE")
        return lambda term: term


executor = NoWorld()
