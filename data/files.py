"""Whole files in and out."""

import errno
import math
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from ..grammar.errors import SemparseError

StrPath = str | os.PathLike[str]
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
MAX_TEXT_BYTES = 256 << 20
_OPEN_FILES = "/proc/self/fd"


def display_name(path: StrPath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def read_text(path: StrPath, limit: int = MAX_TEXT_BYTES) -> str:
    """The text of a file (or of standard input, for `-`), with `\\n` line ends. `limit` is in bytes."""
    name, chunks, size = display_name(path), [], 0
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            while chunk := file.read(1 << 20):  # A pipe does not tell its size.
                chunks.append(chunk)
                if (size := size + len(chunk)) > limit:
                    raise SemparseError(f"the file is larger than the limit of {limit >> 20} MiB", name)
    except OSError as error:
        raise SemparseError(f"cannot be read: {error.strerror}", name) from None
    chunks = [b"".join(chunks)]
    return decode(chunks.pop(), name)[0].replace("\r\n", "\n").replace("\r", "\n")


def decode(raw: bytes, name: str) -> tuple[str, str]:
    """A file's text, without a byte-order mark, and the name of its codec."""
    from charset_normalizer import from_bytes

    # The order of ENCODINGS decides, and not the library's guess at what looks like language.
    matches = from_bytes(raw, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda each: ENCODINGS.index(each.encoding), default=None)
    if match is None or "\0" in str(match):
        cause = "an unknown encoding" if match is None else "a NUL character"
        raise SemparseError(f"this is not a text file, for it has {cause}; save it as UTF-8 text", name)
    return str(match).lstrip("\ufeff"), match.encoding


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Write a file atomically: whatever goes wrong, an earlier file of that name stays whole.

    As with writing in place, a symbolic link is followed, and the file keeps its owner and permissions.
    """
    target = Path(os.path.realpath(path))
    draft = target.parent / f".semparse-{os.urandom(6).hex()}.tmp"
    try:
        old = _replaceable(target)
        descriptor, unnamed = _open_draft(draft, 0o600 if old else 0o666)
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
            if unnamed:  # Only with a `dir_fd` does `link` follow its source. An absolute path ignores it.
                os.link(f"{_OPEN_FILES}/{descriptor}", draft, src_dir_fd=descriptor)
        if old:
            _copy_access(old, draft)
        draft.replace(target)
    except OSError as error:
        raise SemparseError(f"cannot be written: {error.strerror}", os.fspath(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _replaceable(target: Path) -> os.stat_result | None:
    """The status of the file that is there now, if one is."""
    try:
        status = target.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "it is not a regular file")
    if not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    return status


def _open_draft(draft: Path, mode: int) -> tuple[int, bool]:
    """A descriptor, and whether its file is still unnamed. Linux removes such a file if the process is killed."""
    if sys.platform == "linux" and os.path.isdir(_OPEN_FILES):
        with suppress(OSError):  # Not every file system has them.
            return os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, mode), True
    return os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY | getattr(os, "O_BINARY", 0), mode), False


def _copy_access(old: os.stat_result, draft: Path) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # A member may keep the group, and only root the owner.
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
    draft.chmod(stat.S_IMODE(old.st_mode))
