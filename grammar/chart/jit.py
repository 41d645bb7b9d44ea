"""Run kernels as plain Python until there is enough work to repay loading numba, and compiled after that."""

from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

WORTH_COMPILING = 1_000_000
"""Inner-loop steps that take Python about as long as numba takes to start."""

_work = 0.0
_helpers: list[Callable[..., Any]] = []


def expect_work(steps: float) -> None:
    """Announce work, in inner-loop steps."""
    global _work
    _work += steps


def helper(function: F) -> F:
    """Mark a function that kernels call. Keep it in their file: numba's cache watches only that one."""
    _helpers.append(function)
    return function


class Kernel(Generic[P, R]):
    """A function that Python calls, and that is compiled once it is worth it."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self.compiled: Callable[P, R] | None = None

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if _work < WORTH_COMPILING:
            return self.function(*args, **kwargs)
        if self.compiled is None:
            from numba import njit
            from numba.extending import register_jitable

            while _helpers:
                register_jitable(error_model="numpy")(_helpers.pop())
            self.compiled = njit(cache=True, error_model="numpy")(self.function)
        return self.compiled(*args, **kwargs)
