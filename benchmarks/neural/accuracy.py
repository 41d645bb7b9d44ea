"""Accuracy and training time of the encoders, a JSON line for each run.

    python benchmarks/neural/accuracy.py DATA --sets sst trec sick --encoders cnn tree-lstm

DATA has a folder for each set, with train.tsv, test.tsv and perhaps dev.tsv. Seconds are of CPU time, and
cover training with its dev passes.
"""

import argparse
import json
import time
from pathlib import Path

from semparse.data.examples import read_examples
from semparse.learn.neural import train
from semparse.learn.neural.encoders import ENCODERS
from semparse.learn.neural.encoders.base import Trees


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=["sst", "trec", "sick"])
    parser.add_argument("--encoders", nargs="+", default=list(ENCODERS), choices=ENCODERS)
    parser.add_argument("--options", type=json.loads, default={}, help='such as {"epochs": 4}')
    arguments = parser.parse_args()
    for name in arguments.sets:
        folder = arguments.data / name
        examples = read_examples(folder / "train.tsv")
        dev = read_examples(folder / "dev.tsv") if (folder / "dev.tsv").exists() else None
        for encoder in arguments.encoders:
            if ENCODERS[encoder].trees in (Trees.ALWAYS, Trees.TO_TRAIN) and not examples.has("tree"):
                continue
            start = time.process_time()
            model = train(examples, encoder, dev=dev, **arguments.options)
            seconds = round(time.process_time() - start)
            figures = {key: round(value, 4) for key, value in model.evaluate(folder / "test.tsv").items()}
            run = {"set": name, "encoder": encoder, **arguments.options, "seconds": seconds}
            print(json.dumps(run | figures), flush=True)


if __name__ == "__main__":
    main()
