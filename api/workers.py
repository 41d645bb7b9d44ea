"""Run a model in several processes, or on a Dask cluster, with results in the order of the input."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from importlib.util import find_spec
from itertools import chain
from queue import SimpleQueue
from threading import Event, Semaphore, Thread
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

from .data.examples import Data, Examples, read_examples
from .data.files import StrPath
from .grammar.errors import SemparseError
from .learn.model import BATCH, Model, as_record, batched
from .learn.parser import Parser
from .learn.reports import Evaluation

if TYPE_CHECKING:
    from .grammar.proof.axioms import Axiom
    from .learn.entailment import Entailment
    from .learn.evaluation.metrics import Judgement

T = TypeVar("T")
R = TypeVar("R")

MAX_JOBS = 256
FEWEST_ROWS, MOST_ROWS = 16, 256
"""The bounds on a batch of an evaluation, which is otherwise cut into eight a worker."""


Pending = Callable[[], Any]
"""Waits for a task's result."""


class Pool(Protocol):
    size: int

    def submit(self, function: Callable[[Model[Any], Any], Any], item: Any) -> Pending: ...

    def close(self) -> None: ...


class Workers:
    """Copies of a model in `jobs` processes, or on the Dask cluster at `scheduler`. With neither, the model itself.

        with semparse.Workers(model, jobs=4) as workers:
            for record in workers.parse(texts): ...

    Your own executor and features are pickled. If they cannot be, name them as the command line does, by
    `executor="FILE.py"` and `features="FILE.py:FUNCTION"`.
    """

    def __init__(
        self,
        model: Model[Any],
        jobs: int = 1,
        *,
        scheduler: str | None = None,
        executor: str | None = None,
        features: str | None = None,
    ) -> None:
        if not 1 <= jobs <= MAX_JOBS:
            raise SemparseError(f"--jobs must be from 1 to {MAX_JOBS}")
        if scheduler is not None and find_spec("distributed") is None:
            raise SemparseError("--scheduler needs Dask; install it with: pip install 'distributed>=2025.1'")
        self.model, self.jobs, self.scheduler = model, jobs, scheduler
        self._names = executor, features

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop at once, and drop work that is under way."""
        if pool := vars(self).pop("_pool", None):
            pool.close()

    @cached_property
    def _pool(self) -> Pool | None:
        if self.scheduler is None and self.jobs == 1:
            return None
        from .parcels import Parcel
        from .processes import Processes

        parcel = Parcel.of(self.model, *self._names)
        if self.scheduler is None:
            return Processes(parcel, self.jobs)
        from .cluster import Cluster

        return Cluster(parcel, self.scheduler, self.jobs)

    def map(self, function: Callable[[Model[Any], T], R], items: Iterable[T]) -> Iterator[R]:
        """`function(model, item)` for each item. Both must pickle, and the workers must be able to import the function.

        Another thread reads `items`, a few ahead, so a result is never held back by input that has yet to come.
        """
        if (pool := self._pool) is None:
            return (function(self.model, item) for item in items)
        return _in_order((pool.submit(function, item) for item in items), ahead=3 * pool.size)

    def parse(self, texts: Iterable[str], k: int = 1) -> Iterator[dict[str, object]]:
        """For each text, the dictionary that `parse --format jsonl` prints."""
        return chain.from_iterable(self.map(partial(_records, k=k), batched(texts, BATCH)))

    def evaluate(
        self, data: Data, *, axioms: StrPath | None = None, time_limit: float | None = None
    ) -> Evaluation:
        """As `Model.evaluate`. `axioms` and `time_limit` are for entailment pairs."""
        proving = axioms is not None or time_limit is not None
        if not isinstance(self.model, Parser) and not proving:
            return self.model.evaluate(data)  # PyTorch spreads this over the cores by itself.
        from .learn.evaluation.metrics import summarize
        from .learn.supervision import choose_supervision

        examples = read_examples(data, usual=self.model.usual_column())
        if proving or examples.has("utterance2"):
            from .entailment import entailer

            prover = entailer(self.model, axioms=axioms, time_limit=time_limit)
            prove = partial(_verdicts, axioms=prover.axioms, seconds=prover.seconds)
            return prover.measure(examples, self._over_rows(prove, examples))
        choose_supervision(examples, None)
        evaluation = summarize(self._over_rows(_judgements, examples), examples)
        return evaluation.completed(examples, self.model.curve())

    def _over_rows(self, function: Callable[[Any, Examples], list[R]], examples: Examples) -> Iterator[R]:
        share = len(examples.rows) // (8 * self._pool.size) if self._pool else None
        parts = batched(examples.rows, BATCH if share is None else min(max(share, FEWEST_ROWS), MOST_ROWS))
        yield from chain.from_iterable(self.map(function, map(examples.subset, parts)))


def _in_order(tasks: Iterator[Pending], ahead: int) -> Iterator[Any]:
    """Start each task once fewer than `ahead` results are waiting to be taken."""
    started: SimpleQueue[Pending | BaseException | None] = SimpleQueue()
    room, abandoned = Semaphore(ahead), Event()

    def start() -> None:
        try:
            while room.acquire() and not abandoned.is_set() and (task := next(tasks, None)):
                started.put(task)
            started.put(None)
        except BaseException as error:
            started.put(error)

    Thread(target=start, daemon=True).start()
    try:
        while task := started.get():
            if isinstance(task, BaseException):
                raise task
            yield task()
            room.release()
    finally:
        abandoned.set()
        room.release()


def _records(model: Model[Any], texts: Sequence[str], k: int) -> list[dict[str, object]]:
    return [as_record(result, k) for result in model.parse_batch(texts, k)]


def _judgements(parser: Parser, examples: Examples) -> list["Judgement"]:
    from .learn.evaluation.metrics import judge

    return list(judge(parser, examples))


def _verdicts(parser: Parser, examples: Examples, axioms: set["Axiom"], seconds: float) -> list["Entailment"]:
    from .learn.entailment import Entailer

    prover = Entailer(parser, axioms, seconds)
    return [prover.entail_row(row)._replace(readings=()) for row in examples.rows]
