"""The model file: a zip of one JSON document and plain arrays. Reading it runs no code."""

import io
import json
import math
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.files import StrPath, replacing
from ..grammar.errors import SemparseError

FORMAT_VERSION = 1
MAX_BYTES = 2**31
MAX_DOCUMENT_BYTES = 2**28
MAX_VALUE = 1e16
_DOCUMENT = "model.json"


class Stored(NamedTuple):
    kind: str
    """Which class of model reads the rest."""
    document: dict[str, Any]
    arrays: Mapping[str, NDArray[Any]]
    format: int = FORMAT_VERSION

    def arrays_under(self, prefix: str) -> dict[str, NDArray[Any]]:
        """The arrays of a model that this one holds."""
        return {n.removeprefix(prefix): each for n, each in self.arrays.items() if n.startswith(prefix)}


def write_model(path: StrPath, stored: Stored) -> None:
    """Write atomically. Equal contents give equal bytes."""
    document = {"format": FORMAT_VERSION, "kind": stored.kind, "model": stored.document}
    members = {_DOCUMENT: json.dumps(document, separators=(",", ":")).encode()}
    for name, array in stored.arrays.items():
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
    _check_sizes({name: len(content) for name, content in members.items()}, os.fspath(path))
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)


@contextmanager
def reading_model(path: StrPath) -> Iterator[Stored]:
    """A file's contents. Build the model inside the block: what fails there is reported as damage."""
    name = os.fspath(path)
    try:
        yield _read(name)
    except SemparseError as error:
        raise error.at(name) from None
    except OSError as error:
        raise SemparseError(f"cannot be read: {error.strerror or error}", name) from None
    except MemoryError as error:
        raise SemparseError("there is not enough memory to open this model", name) from error
    except (
        re.error,
        zipfile.BadZipFile,
        zlib.error,
        SyntaxError,
        TokenError,
        ArithmeticError,
        AssertionError,  # PyTorch checks shapes in this way.
        AttributeError,
        EOFError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise SemparseError(
            "this is not a semparse model, or it is damaged; make one with `semparse train`", name
        ) from error


def _check_sizes(sizes: Mapping[str, int], name: str) -> None:
    if sum(sizes.values()) > MAX_BYTES or sizes[_DOCUMENT] > MAX_DOCUMENT_BYTES:
        raise SemparseError(
            f"the model unpacks to more than the limit of {MAX_BYTES >> 30} GiB, or of "
            f"{MAX_DOCUMENT_BYTES >> 20} MiB for its rules and words",
            name,
        )


def _read(name: str) -> Stored:
    if os.path.exists(name) and not os.path.isfile(name):  # Opening a pipe or a device may never end.
        raise SemparseError("this is not a regular file; give the file that `semparse train` made")
    with zipfile.ZipFile(name) as archive:
        _check_sizes({member.filename: member.file_size for member in archive.infolist()}, name)
        document = json.loads(_unpacked(archive, _DOCUMENT))
        if type(version := document["format"]) is not int or version < 1:
            raise ValueError("there is no such format")
        if version > FORMAT_VERSION:
            raise SemparseError(
                f"the model has format {version}, and this semparse reads up to format "
                f"{FORMAT_VERSION}; upgrade semparse, or train the model again"
            )
        members = [member for member in dict.fromkeys(archive.namelist()) if member.endswith(".npy")]
        arrays = {member.removesuffix(".npy"): _array(_unpacked(archive, member)) for member in members}
    return Stored(document["kind"], document["model"], arrays, version)


def _unpacked(archive: zipfile.ZipFile, name: str) -> bytes:
    """Unlike `archive.read`, this never inflates more than the size that the member declares."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("the other methods inflate without a bound")
    with archive.open(member) as file:
        return file.read(member.file_size)


def _array(content: bytes) -> NDArray[Any]:
    """Unlike `np.load`, this never allocates more than the member holds, whatever its header claims."""
    file = io.BytesIO(content)
    np.lib.format.read_magic(file)
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(file)
    if dtype.kind not in "biuf":
        raise ValueError("an array does not hold real numbers")
    flat = np.frombuffer(content, dtype, math.prod(shape), file.tell())
    if dtype.kind == "f" and flat.size and MAX_VALUE < max(float(flat.max()), -float(flat.min())) < math.inf:
        raise ValueError("sums of these numbers would overflow")
    return flat.reshape(shape, order="F" if fortran else "C").copy()
