"""The action sequences of SCAN (Lake and Baroni 2018), as strings of actions."""

from typing import Any

from ...executor import Executor


class Scan(Executor):
    def read(self, cell: str) -> str:
        actions = super().read(cell)
        return " ".join(map(str, actions) if isinstance(actions, list) else str(actions).split())

    def admits(self, value: Any, expected: Any) -> bool:
        """No operator drops or splits an argument, so each part's actions stand together in the whole."""
        return value in expected


def _sequence(*parts: str) -> str:
    return " ".join(filter(None, parts))


executor = Scan(
    {
        "walk": "I_WALK",
        "run": "I_RUN",
        "jump": "I_JUMP",
        "look": "I_LOOK",
        "stay": "",
        "left": "I_TURN_LEFT",
        "right": "I_TURN_RIGHT",
        "toward": lambda action, turn: _sequence(turn, action),
        "opposite": lambda action, turn: _sequence(turn, turn, action),
        "around": lambda action, turn: _sequence(*[turn, action] * 4),
        "twice": lambda actions: _sequence(*[actions] * 2),
        "thrice": lambda actions: _sequence(*[actions] * 3),
        "then": _sequence,
        "after": lambda second, first: _sequence(first, second),
    }
)
