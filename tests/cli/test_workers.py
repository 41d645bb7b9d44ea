"""`--jobs` and `--scheduler`, with real processes."""

import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
from itertools import count, islice

import psutil
import pytest

import semparse
from semparse import Workers

COMMAND = [sys.executable, "-m", "semparse.cli"]
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
ECHO = "start: /\\d+/  // => same($1)"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_jobs_change_no_byte_of_the_output(cli, sums):
    choices = [b"one", b"two", b"nine", b"one plus two", b"", b"two plus", b"caf\xe9", b"\x1b[2J"]
    lines = random.Random(0).choices(choices, k=2500)
    stdin = b"\n".join([*lines, b"one plus " * 100_000, b"three"])
    one, two = (cli("parse", "-m", sums, "--format", "tsv", "-j", jobs, stdin=stdin) for jobs in (1, 2))
    assert (two.exit_code, two.stdout, two.stderr) == (0, one.stdout, one.stderr)
    assert two.stdout.count("\n") == 2502
    assert two.stdout.endswith("\t\t\nthree\t3\t3\n")
    assert "semparse: line 2501: " in two.stderr


def test_workers_get_the_tables_the_notation_and_the_threshold(write, tmp_path, monkeypatch):
    write("towns.csv", "name,people\nOslo,700\nBergen,290\nBodo,50\n")
    rows = [{"utterance": f"people in {name}", "denotation": n} for name, n in (("Oslo", 700), ("Bodo", 50))]
    monkeypatch.chdir(tmp_path)
    model = semparse.train(rows, tables="towns.csv", epochs=1)
    monkeypatch.chdir("/")
    model.notation, texts = model.notation._replace(style="sexpr"), ["people in Bergen", "Oslo Bodo", ""]
    model.min_confidence = model.parse(texts[0]).confidence - 1e-3
    with Workers(model, 2) as workers:
        assert list(workers.parse(texts)) == [each.as_dict() for each in model.parse_many(texts)]
    assert model.parse(texts[0]).denotation == [290]


def test_evaluation_is_the_same_in_workers_and_a_bad_row_is_named(sums, samples, write):
    model, rows = semparse.load(sums), (samples / "arithmetic-test.tsv").read_text().splitlines()
    data = write("x.tsv", "\n".join([rows[0], *(row.replace("plus", "times", 1) for row in rows[1:])]))
    with Workers(model, 2) as workers:
        have = workers.evaluate(data)
        with pytest.raises(semparse.SemparseError, match="line 2: the logical form is malformed"):
            workers.evaluate(write("bad.tsv", "utterance\tlogical_form\none\t+(1\n"))
    assert have == model.evaluate(data)
    assert 0 < have["logical_form_accuracy"] < 1


def test_input_is_read_only_a_few_batches_ahead_and_own_code_reaches_the_workers(grammar, write):
    named = write("domain.py", "def same(n):\n    print('noise')\n    return n\n")
    model, numbers = grammar(ECHO, executor=named), count()
    with pytest.raises(semparse.SemparseError, match=r"executor='FILE\.py'"):
        Workers(model, 2).parse([])
    with Workers(model, 2, executor=named) as workers:
        records = workers.parse(map(str, numbers))
        assert [record["denotation"] for record in islice(records, 1100)] == list(range(1100))
        assert next(numbers) <= 8 * 1024


@pytest.mark.parametrize(
    ("ending", "status"), [("closed pipe", 0), ("Ctrl-C", 130), ("killed", -9), ("worker killed", 2)]
)
def test_a_coprocess_answers_each_line_and_leaves_no_process_however_it_ends(sums, ending, status):
    command = [*COMMAND, "parse", "-m", sums, "--jobs", "2"]
    with subprocess.Popen(command, text=True, start_new_session=True, **PIPES) as process:
        for word, answer in (("one", "1\n"), ("two", "2\n")):
            print(word, file=process.stdin, flush=True)
            assert process.stdout.readline() == answer
        workers = psutil.Process(process.pid).children()
        assert len(workers) == 2
        if ending in ("Ctrl-C", "killed"):
            os.killpg(process.pid, signal.SIGINT if ending == "Ctrl-C" else signal.SIGKILL)
        else:
            process.stdout.close() if ending == "closed pipe" else [each.kill() for each in workers]
            print("three", file=process.stdin, flush=True)  # Standard input stays open.
        assert process.wait(60) == status
        wait_for(lambda: all(map(has_ended, workers)))
        complaint = "semparse: a worker ended with status -9; if memory ran out, use fewer --jobs\n"
        assert process.stderr.read() == complaint * (status == 2)


def test_without_dask_the_error_gives_the_install_command(cli, sums, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with socket.create_server(("127.0.0.1", 0)) as own:
        result = cli("parse", "-m", sums, "--scheduler", f"tcp://127.0.0.1:{own.getsockname()[1]}", "one")
    assert result.exit_code == 2
    assert "pip install 'distributed" in result.stderr


# The worker that first meets 3000 is killed, in the middle of its batch.
FATAL = """
import os, pathlib
def same(n):
    if n == 3000 and not (mark := pathlib.Path(__file__).with_name("killed")).exists():
        mark.touch()
        os.kill(os.getpid(), 9)
    return n
"""


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address and two workers, all on loopback."""
    pytest.importorskip("distributed")
    (folder := tmp_path / "cluster").mkdir()
    card, started = folder / "scheduler.json", []

    def start(kind, *flags):
        command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *flags, "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        started.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0", "--scheduler-file", card)
        address = json.loads(wait_for(lambda: card.exists() and card.read_text()))["address"]
        for _ in range(2):
            start("worker", address, "--no-nanny", "--nthreads", "1", "--local-directory", folder)
        yield address, started[1:]
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_on_dask_a_worker_that_dies_costs_no_line(cluster, grammar, write, tmp_path):
    address, workers = cluster
    grammar(ECHO).save(model := tmp_path / "echo.model")
    flags = ["-m", model, "--executor", write("fatal.py", FATAL), "--scheduler", address]
    with subprocess.Popen([*COMMAND, "parse", *flags], text=True, **PIPES) as process:
        print(0, file=process.stdin, flush=True)
        assert process.stdout.readline() == "same(0) = 0\n"
        model.unlink()  # Whichever worker has yet to open the model must do without the file.
        output, messages = process.communicate("".join(f"{n}\n" for n in range(1, 6000)), timeout=120)
    assert (process.returncode, messages) == (0, "")
    assert output.splitlines() == [f"same({n}) = {n}" for n in range(1, 6000)]
    assert sorted(worker.poll() or 0 for worker in workers) == [-9, 0]
    rows = [{"utterance": str(n), "denotation": n + (n == 7)} for n in range(40)]
    model = grammar(ECHO, executor={"same": lambda n: n})
    with Workers(model, scheduler=address) as survivor:
        assert survivor.evaluate(rows) == model.evaluate(rows)
