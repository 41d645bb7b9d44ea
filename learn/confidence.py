from typing import NamedTuple


class Calibration(NamedTuple):
    unknown_rate: float | None = None

    @classmethod
    def from_json(cls, x):
        return cls(*x)
