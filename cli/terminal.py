"""Messages for people."""

import re
import sys

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """Text whose control characters cannot drive a terminal."""
    return _CONTROLS.sub("\ufffd", text)


def say(message: str) -> None:
    print(harmless(message), file=sys.stderr)
