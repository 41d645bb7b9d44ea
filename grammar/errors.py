"""The one kind of error that users see."""


class SemparseError(Exception):
    """Bad usage or input. The message gives the cause and, where there is one, the remedy."""

    def __init__(self, message: str, path: str | None = None, line: int | None = None) -> None:
        super().__init__(message, path, line)
        self.message, self.path, self.line = message, path, line

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.path, f"line {self.line}" if self.line else None]))
        return f"{place}: {self.message}" if place else self.message

    def at(self, path: str | None, line: int | None = None) -> "SemparseError":
        """The same error, placed in a file unless it already is."""
        return self if self.path else SemparseError(self.message, path, line)


def caret(text: str, column: int) -> str:
    """Two indented lines to end a message with: the text around a 0-based column, and a mark under it."""
    start = max(0, column - 60)
    shown = text[start : column + 40].replace("\t", " ")
    return f"\n    {shown}\n    {' ' * (column - start)}^"
