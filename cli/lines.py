"""Styled lines for people. No part of them is ever read as markup or reaches the terminal as a control code."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from .terminal import harmless


def line(*parts: str | tuple[str, str] | Text) -> Text:
    """Each part is plain text, text with its style, or another line."""
    text = Text()
    for part in parts:
        if isinstance(part, Text):
            text.append(part)
        else:
            words, style = (part, "") if isinstance(part, str) else part
            text.append(harmless(words), style)
    return text


def show(lines: Iterable[Text]) -> None:
    console = Console(highlight=False, soft_wrap=True)
    for each in lines:
        console.print(each)
