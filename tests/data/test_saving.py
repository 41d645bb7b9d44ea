"""A save that is killed or runs out of room, in a real process."""

import os
import signal
import stat
import subprocess
import sys

import pytest

from semparse import SemparseError
from semparse.data import files
from semparse.data.files import replacing

resource = pytest.importorskip("resource")
WRITER = """
import sys
from semparse.data.files import replacing
with replacing(sys.argv[1]) as file:
    file.write(b"new" * 100_000)
    file.flush()
    print("part-way", flush=True)
    sys.stdin.read()
"""


def save(path):
    with replacing(path) as file:
        file.write(b"new")


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir()}


def has_unnamed_files(folder):
    try:
        os.close(os.open(folder, os.O_TMPFILE | os.O_WRONLY))
    except (AttributeError, OSError):
        return False
    return True


@pytest.fixture(params=["unnamed draft", "named draft"])
def either_draft(request, monkeypatch, tmp_path):
    if request.param == "named draft":
        monkeypatch.setattr(files, "_OPEN_FILES", str(tmp_path / "absent"))


@pytest.mark.parametrize("before", [{}, {"my.model": b"old"}])
def test_a_kill_part_way_leaves_the_folder_as_it_was(tmp_path, write, before):
    for name, content in before.items():
        write(name, content)
    command = [sys.executable, "-c", WRITER, tmp_path / "my.model"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"part-way\n"
        process.kill()
        assert process.wait() == -signal.SIGKILL
    after = contents(tmp_path)
    assert after.get("my.model") == before.get("my.model")
    assert after == before or not has_unnamed_files(tmp_path)


def test_running_out_of_room_leaves_the_earlier_model(tmp_path, write, sums):
    write("sums.tsv", "one plus two\t+(1, 2)\n")
    write("sums.model", sums.read_bytes())
    before = contents(tmp_path)
    result = subprocess.run(
        [
            sys.executable,
            "-B",
            "-m",
            "semparse.cli",
            "train",
            "sums.tsv",
            "-g",
            "arithmetic",
            "--epochs",
            "1",
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
    )
    assert result.returncode == 2
    assert result.stderr.endswith("sums.model: cannot be written: File too large\n")
    assert contents(tmp_path) == before


def test_an_interruption_leaves_no_draft(tmp_path, write, either_draft):
    with pytest.raises(KeyboardInterrupt), replacing(write("x", "old")) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"x": b"old"}


@pytest.mark.parametrize(("before", "after"), [(None, 0o640), (0o600, 0o600), (0o666, 0o666)])
def test_a_file_keeps_its_mode_and_a_new_one_follows_the_umask(tmp_path, write, either_draft, before, after):
    if before:
        os.chmod(write("x", "old"), before)
    umask = os.umask(0o027)
    try:
        save(tmp_path / "x")
    finally:
        os.umask(umask)
    assert (contents(tmp_path), stat.S_IMODE((tmp_path / "x").stat().st_mode)) == ({"x": b"new"}, after)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_file_keeps_its_owner(write):
    os.chown(path := write("x", "old"), 4321, 8765)
    save(path)
    assert (os.stat(path).st_uid, os.stat(path).st_gid) == (4321, 8765)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anything")
def test_a_read_only_file_is_not_replaced(tmp_path, write):
    os.chmod(path := write("x", "old"), 0o444)
    with pytest.raises(SemparseError, match="it is read-only"):
        save(path)
    assert contents(tmp_path) == {"x": b"old"}


@pytest.mark.parametrize("exists", [True, False])
def test_a_symbolic_link_is_written_through(tmp_path, write, exists):
    if exists:
        write("v1.model", "old")
    (tmp_path / "latest").symlink_to("v1.model")
    save(tmp_path / "latest")
    assert (tmp_path / "latest").is_symlink()
    assert contents(tmp_path) == {"latest": b"new", "v1.model": b"new"}


def test_the_longest_name_can_be_saved(tmp_path):
    save(tmp_path / ("x" * 255))
    assert contents(tmp_path) == {"x" * 255: b"new"}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("loop", "symbolic links"),
        ("file/x", "Not a directory"),
        ("no/x", "No such"),
        (".", "not a regular file"),
    ],
)
def test_a_place_that_cannot_be_written_gives_the_cause(tmp_path, write, name, cause):
    write("file", "")
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(SemparseError, match=cause):
        save(tmp_path / name)
