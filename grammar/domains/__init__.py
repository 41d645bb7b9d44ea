"""Bundled domains: a folder each, whose `.lark` files are its grammars and whose `executor` runs their forms."""

from pathlib import Path


def bundled_grammars() -> dict[str, Path]:
    """Each bundled grammar's file, by name. Its folder's name is that of its executor."""
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*/*.lark"))}
