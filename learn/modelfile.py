"""The model file: a zip of one JSON document and plain arrays. Reading it runs no code."""

import io
import json
import math
import os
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
_DOCUMENT = "model.json"


class Stored(NamedTuple):
    kind: str
    """Which class of model reads the rest."""
    document: dict[str, Any]
    arrays: Mapping[str, NDArray[Any]]


def write_model(path: StrPath, stored: Stored) -> None:
    """Write atomically. Equal contents give equal bytes."""
    document = {"format": FORMAT_VERSION, "kind": stored.kind, "model": stored.document}
    members = {_DOCUMENT: json.dumps(document, separators=(",", ":")).encode()}
    for name, array in stored.arrays.items():
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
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
    except (
        zipfile.BadZipFile,
        zlib.error,
        SyntaxError,
        TokenError,
        ArithmeticError,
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


def _read(name: str) -> Stored:
    with zipfile.ZipFile(name) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise SemparseError(f"the model unpacks to more than the limit of {MAX_BYTES >> 30} GiB")
        document = json.loads(archive.read(_DOCUMENT))
        if document["format"] > FORMAT_VERSION:
            raise SemparseError(
                f"the model has format {document['format']}, and this semparse reads up to format "
                f"{FORMAT_VERSION}; upgrade semparse, or train the model again"
            )
        members = [member for member in archive.namelist() if member.endswith(".npy")]
        arrays = {member.removesuffix(".npy"): _array(archive.read(member)) for member in members}
    return Stored(document["kind"], document["model"], arrays)


def _array(content: bytes) -> NDArray[Any]:
    """Unlike `np.load`, this never allocates more than the member holds, whatever its header claims."""
    file = io.BytesIO(content)
    np.lib.format.read_magic(file)
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(file)
    flat = np.frombuffer(content, dtype, math.prod(shape), file.tell())
    return flat.reshape(shape, order="F" if fortran else "C").copy()
