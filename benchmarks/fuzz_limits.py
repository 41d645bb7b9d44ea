"""Give the command input past each limit of docs/data.md, under a cap of 1 GB, and time the refusal.

python benchmarks/fuzz_limits.py [WORD]...    runs the cases whose names hold one of the words

Times are CPU seconds of the whole command, start-up included. It fails if a refusal takes more than one.
"""

import os
import resource
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

CAP = 10**9
GOLD = "parse -g arithmetic-gold"
GRAMMAR = "parse -g FILE a"
EXAMPLES = "evaluate -g arithmetic-gold FILE"


def repeated(text, size):
    """A file too large to build in memory."""

    def write(path):
        with path.open("w") as file:
            for _ in range(size >> 20):
                file.write(text * ((1 << 20) // len(text)))

    return write


def model(document, padding=0, declared=None):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with archive.open("model.json", "w") as member:
                member.write(document.encode())
                for _ in range(padding >> 20):
                    member.write(b" " * (1 << 20))
            archive.writestr("weights.npy", b"")
            for name, size in (declared or {}).items():
                archive.getinfo(name).file_size = size

    return write


def row(column, cell, utterance="one"):
    return f"utterance\t{column}\n{utterance}\t{cell}\n"


def rules(template, count):
    return "".join(template.format(n=n, next=n + 1) + "\n" for n in range(count))


def heads(count):
    return " | ".join(f"f{n}($1, $2)" for n in range(count))


TWICE = r"(\f x. f(f(x)))"
CASES = {
    "utterance, tokens": (f"{GOLD} <FILE", "one " * 4000, "limit is 400"),
    "utterance, a line of 512 MiB": (f"{GOLD} <FILE", repeated("one ", 512 << 20), "20,000 characters"),
    "utterance, chart": (f"parse -g english '{'cats like ' * 199}'", "", "limit for this grammar"),
    "-k": (f"{GOLD} -k 1001 one", "", "1000"),
    "text file": (EXAMPLES, repeated("one\t1\n", 300 << 20), "256 MiB"),
    "text file, endless pipe": ("evaluate -g arithmetic-gold - </dev/zero", "", "256 MiB"),
    "text file, lexicon": ("parse -g english --lexicon /dev/zero a", "", "256 MiB"),
    "text file, world": ("parse -g english --world /dev/zero a", "", "256 MiB"),
    "row": (EXAMPLES, repeated("one\t", 64 << 20), "1,000,000 characters"),
    "table, columns": ("train ROWS --tables FILE.csv", ",".join(f"c{n}" for n in range(10**5)), "2,000"),
    "table, cell": ("train ROWS --tables FILE.csv", "a,b\n1," + "x" * 10**7, "131072"),
    "term, length": (EXAMPLES, row("logical_form", "f(" + "a, " * 300_000 + "a)"), "100,000 characters"),
    "term, depth": (EXAMPLES, row("logical_form", "f(" * 30_000), "limit of 400"),
    "term, depth in a lexicon": ("parse -g english --lexicon FILE a", "a\t" + "[" * 50_000, "limit of 400"),
    "term, depth once reduced": (EXAMPLES, row("logical_form", TWICE * 4 + "(g)(a)"), "nested more deeply"),
    "term, parts": (EXAMPLES, row("logical_form", r"(\x. g(x, x))(" * 15 + "a" + ")" * 15), "50,000"),
    "term, steps": (EXAMPLES, row("logical_form", r"(\x. g(x, x))(" * 99 + "a" + ")" * 99), "does not end"),
    "built form, parts": (f"{GRAMMAR}'{' a' * 40}'", 'start: "a"\n | start "a"  // => f($1, $1)', "50,000"),
    "built form, depth": (
        f"{GRAMMAR}'{' a' * 40}'",
        'start: "a"\n | start "a"  // => ' + "f(" * 300 + "$1" + ")" * 300,
        "1,600",
    ),
    "derivation, length": ("train FILE -g arithmetic", row("derivation", "(a " * 300_000), "100,000"),
    "derivation, depth": ("train FILE -g arithmetic", row("derivation", "(a " * 30_000), "400 levels"),
    "derivation, children": ("train FILE -g arithmetic", row("derivation", "(a" + " (b)" * 9000), "400 children"),
    "grammar, bytes": (GRAMMAR, repeated("// a\n", 64 << 20), "4 MiB"),
    "grammar, alternatives": (GRAMMAR, "start: " + " | ".join(f'"a{n}"' for n in range(250_000)), "200,000"),
    "grammar, candidates": (
        GRAMMAR,
        "start: " + " | ".join(['"a" "b"'] * 500) + "  // => " + heads(500),
        "200,000",
    ),
    "grammar, items": (GRAMMAR, "start: " + '"a"* ' * 5000, "limit of 200"),
    "grammar, brackets": (GRAMMAR, "start: " + "(" * 10**6, "limit of 50"),
    "grammar, nested templates": (GRAMMAR, "start: " + "t{" * 10**5 + "a" + "}" * 10**5, "limit of 50"),
    "grammar, repetition": (GRAMMAR, 'start: "a"~1000000000', "from 0 to 100"),
    "grammar, endless template": (GRAMMAR, 'start: t{"a"}\nt{x}: x | t{u{x, x}}\nu{x, y}: x y', "without end"),
    "grammar, uses of templates": (
        GRAMMAR,
        'start: t0{"a"}\na{x}: x\nb{x}: x\nt30{x}: x\n' + rules("t{n}{{x}}: t{next}{{a{{x}}}} t{next}{{b{{x}}}}", 30),
        "5,000",
    ),
    "grammar, chain": (GRAMMAR, 'start: r0\nr1000: "a"\n' + rules("?r{n}: r{next}", 1000), "limit of 400"),
    "grammar, routes": (
        GRAMMAR,
        'start: r0\nr40: "a"  // => a\n' + rules("r{n}: a{n} | b{n}\na{n}: r{next}\nb{n}: r{next}", 40),
        "chains",
    ),
    "grammar, empty readings": (
        GRAMMAR,
        'start: "a" r0\nr40:  // => x | y\n' + rules("r{n}: r{next} r{next}", 40),
        "no words",
    ),
    "grammar, one long empty reading": (
        GRAMMAR,
        'start: "a" r0\nr40:  // => x\n' + rules("r{n}: r{next} r{next}", 40),
        "no words",
    ),
    "grammar, terminal": (GRAMMAR, 'start: T0\nT40: "a" | "b"\n' + rules("T{n}: T{next} T{next}", 40), "limit"),
    "grammar, compiled rules": (GRAMMAR, 'start: n\nn: "a"\n | n n  // => ' + heads(1500), "1,000,000"),
    "grammar, type": (GRAMMAR, 'start: "a"\n// @type start: ' + "(" * 10**5, "1,000 characters"),
    "model, JSON": ("parse -m FILE a", model("{}", 300 << 20), "256 MiB"),
    "model, arrays": ("parse -m FILE a", model("{}", declared={"weights.npy": 2**31}), "2 GiB"),
    "model, false size": ("parse -m FILE a", model("{}", 1100 << 20, {"model.json": 9}), "damaged"),
    "model, depth": ("parse -m FILE a", model("[" * 10**7), "damaged"),
    "model, endless": ("parse -m /dev/zero a", "", "not a regular file"),
}  # fmt: skip


def limited():
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (4, 4))


def run(command, content, folder):
    """The exit status, the messages, CPU seconds and peak megabytes."""
    file = folder / ("FILE.csv" if "FILE.csv" in command else "FILE")
    content(file) if callable(content) else file.write_text(content)
    (folder / "ROWS").write_text(row("denotation", 1))
    process = subprocess.Popen(
        f"exec {sys.executable} -m semparse.cli {command}",
        shell=True, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=limited,
    )  # fmt: skip
    messages = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    return os.waitstatus_to_exitcode(status), messages, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def main():
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        for name, (command, content, cause) in CASES.items():
            if any(word in name for word in sys.argv[1:] or [""]):
                status, messages, seconds, memory = run(command, content, Path(folder))
                clean = status in (1, 2) and cause in messages and "Traceback" not in messages
                failed |= not clean or seconds > 1
                verdict = f"FAILED {status} {messages[-200:]!r}" if not clean else "SLOW" * (seconds > 1)
                print(f"{name:34} {seconds:5.2f} s {memory:4} MB  {verdict}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
