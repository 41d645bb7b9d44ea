"""Workers on a Dask cluster. The scheduler gives the task of a worker that dies to another."""
# mypy: allow-untyped-calls

import pickle
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from threading import Lock
from typing import Any

from distributed import Client, Future, KilledWorker, WorkerPlugin, get_worker
from distributed.client import ClosedClientError
from distributed.protocol.pickle import dumps

from .grammar.errors import SemparseError
from .learn.model import Model
from .parcels import Parcel

CONNECT_SECONDS = 10


class _Carrier(WorkerPlugin):
    """Brings the model to each worker once, and to those that join later."""

    def __init__(self, parcel: Parcel) -> None:
        self.parcel = parcel

    def setup(self, worker: object) -> None:
        self.lock = Lock()  # A worker has several threads, and a model serves one at a time.

    @cached_property
    def model(self) -> Model[Any]:
        return self.parcel.open()


def _run(carrier: str, task: bytes) -> bytes:
    plugin = get_worker().plugins[carrier]
    assert isinstance(plugin, _Carrier)
    function, item = pickle.loads(task)
    with plugin.lock:
        return pickle.dumps(function(plugin.model, item))


class Cluster:
    def __init__(self, parcel: Parcel, address: str, least_size: int) -> None:
        self.address, self.name = address, f"semparse-{uuid.uuid4().hex}"
        try:
            self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise SemparseError(
                f"no Dask scheduler answers ({error}); give its address, such as tcp://HOST:8786", address
            ) from None
        try:
            self.client.register_plugin(_Carrier(parcel), name=self.name)
            self.size = max(len(self.client.nthreads()), least_size, 2)
        except Exception as error:  # Whatever a scheduler or worker raised as it unpickled the plugin.
            self.close()
            raise SemparseError(
                f"the model cannot be sent ({type(error).__name__}: {error}); install the same semparse on the "
                "scheduler and every worker",
                address,
            ) from None

    def submit(self, function: Callable[[Model[Any], Any], Any], item: Any) -> Callable[[], Any]:
        # As bytes, since Dask would search a list item by item for tasks and keys.
        with self._reporting():
            future = self.client.submit(_run, self.name, dumps((function, item)), pure=False)
        return partial(self._result, future)

    def _result(self, future: Future[bytes]) -> Any:
        with self._reporting():
            return pickle.loads(future.result())

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise SemparseError(
                "every worker that took one batch died; look in their logs, and give them more memory",
                self.address,
            ) from None
        except (CancelledError, OSError, ClosedClientError):
            raise SemparseError("the connection to the scheduler was lost", self.address) from None

    def close(self) -> None:
        if self.client.status == "running":
            with suppress(OSError, ValueError):
                self.client.unregister_worker_plugin(self.name)
        self.client.close()
