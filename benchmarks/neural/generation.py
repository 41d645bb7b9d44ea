"""The runs behind docs/generation.md, a JSON line for each result.

    python benchmarks/neural/generation.py DATA --runs geoquery vae language-model --models FOLDER

DATA has the folders geoquery, scan, text, trec, sick and stsb. Seconds are of CPU time, and cover training with
its dev passes. The models are kept in FOLDER, for probes.py and `semparse generate`.
"""

import argparse
import json
import time
from pathlib import Path

import semparse
from semparse.cli.progress import Lines

BOOKS = "text/books.train.txt", "text/books.valid.txt"
SPLITS = {
    "geoquery": "geoquery/standard",
    "scan": "scan/simple",
    "scan-length": "scan/length",
    "scan-jump": "scan/addprim_jump",
}
RUNS = {
    **{
        name: (f"{path}/train.tsv", f"{path}/test.tsv", {"objective": "seq2seq"})
        for name, path in SPLITS.items()
    },
    **{
        name: (*BOOKS, {"objective": name})
        for name in ("autoencoder", "recursive-autoencoder", "skip-thought", "vae", "language-model")
    },
    "collapse": (*BOOKS, {"objective": "vae", "anneal": 0, "free_bits": 0, "word_dropout": 0}),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", nargs="+", default=list(RUNS), choices=RUNS)
    parser.add_argument("--models", type=Path, default=Path())
    parser.add_argument("--options", type=json.loads, default={}, help='such as {"seed": 1}')
    arguments = parser.parse_args()
    for name in arguments.runs:
        train, test, options = RUNS[name]
        start = time.process_time()
        model = semparse.train(arguments.data / train, progress=Lines(), **options | arguments.options)
        run = {"run": name, "seconds": round(time.process_time() - start), "epochs": len(model.curve())}
        model.save(arguments.models / f"{name}.model")
        for path in [test, "stsb/test.tsv"] if train in BOOKS else [test]:
            figures = dict(model.evaluate(arguments.data / path))
            figures.pop("by_confidence", None)
            print(json.dumps(run | {"file": path} | figures), flush=True)


if __name__ == "__main__":
    main()
