"""Worker processes on this machine.

They are new interpreters, not forks, which would share a CUDA context or a SQLite connection. Unlike those of
`multiprocessing`, they do not run the caller's script again, never see its Ctrl-C, can be killed at any moment,
and end by themselves when it does.
"""

import gc
import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any

from .grammar.errors import SemparseError
from .learn.model import Model
from .parcels import Parcel

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_NAME_IT = "put it in a file, and name that: Workers(model, executor='FILE.py', features='FILE.py:FUNCTION')"


class Processes:
    def __init__(self, parcel: Parcel, size: int) -> None:
        self.size = size
        try:
            packed = pickle.dumps(parcel)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise SemparseError(f"your code cannot be sent to a worker ({error}); {_NAME_IT}") from None
        self.workers = [_Worker(packed) for _ in range(size)]
        self.idle = SimpleQueue[_Worker]()
        for worker in self.workers:
            self.idle.put(worker)
        self.threads = ThreadPoolExecutor(size)

    def submit(self, function: Callable[[Model[Any], Any], Any], item: Any) -> Callable[[], Any]:
        return self.threads.submit(self._run, (function, item)).result

    def _run(self, task: object) -> Any:
        worker = self.idle.get()
        try:
            return worker.run(task)
        finally:
            self.idle.put(worker)

    def close(self) -> None:
        for worker in self.workers:
            worker.process.kill()
        self.threads.shutdown(cancel_futures=True)
        for worker in self.workers:
            with suppress(BrokenPipeError), worker.process:  # This closes its pipes, and waits for it.
                pass


class _Worker:
    def __init__(self, parcel: bytes) -> None:
        self.parcel: bytes | None = parcel
        self.process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-c",
                f"from {__name__} import serve; serve()",
                *map(str, gc.get_threshold()),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,
        )

    def run(self, task: object) -> Any:
        assert self.process.stdin and self.process.stdout
        messages, self.parcel = [*filter(None, [self.parcel]), pickle.dumps(task)], None
        try:
            for message in messages:
                _send(message, self.process.stdin)
            result, error = pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.process.kill()
            raise SemparseError(
                f"a worker ended with status {self.process.wait()}; if memory ran out, use fewer --jobs"
            ) from None
        if error:
            raise error
        return result


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def serve() -> None:
    """A worker's life: the first message is the model, and each further one is a task."""
    gc.set_threshold(*map(int, sys.argv[1:]))
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a user's executor prints must not mix with the answers.
    messages = SimpleQueue[bytes]()
    Thread(target=_listen, args=(messages,), daemon=True).start()
    parcel, model = messages.get(), None
    with suppress(BrokenPipeError):
        while message := messages.get():
            try:
                model = model or _unpickled(parcel).open()
                function, item = _unpickled(message)
                answer = pickle.dumps((function(model, item), None))
            except Exception as error:
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                answer = pickle.dumps((None, error))
            sys.stdout.flush()
            answers.write(answer)
            answers.flush()
    os._exit(0)


def _listen(messages: SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, however it ends."""
    try:
        while True:
            messages.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _unpickled(message: bytes) -> Any:
    try:
        return pickle.loads(message)
    except (ImportError, AttributeError) as error:
        raise SemparseError(f"a worker cannot import your code ({error}); {_NAME_IT}") from None
