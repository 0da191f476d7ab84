"""Time CodeAloud's encoder beside stock `SentenceTransformer.encode`, on the same texts and threads.

python benchmarks/embedding.py TABLE.csv... [--threads 1] [--texts 1500]

Texts are distinct, so that the cache earns nothing. Times are CPU seconds, the best of three.
"""

import argparse
import csv
import time
from collections.abc import Callable
from pathlib import Path

import torch

from modeling.encoder import DEFAULT_ENCODER, Encoder, load_model


def seconds(encode: Callable[[list[str]], object], texts: list[str]) -> float:
    start = time.process_time()
    encode(texts)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--texts", type=int, default=1500)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    stock, ours = load_model(DEFAULT_ENCODER), Encoder(DEFAULT_ENCODER)
    print(f"CodeAloud computes in {ours.network.dtype}")
    for table in options.tables:
        with table.open(encoding="utf-8", newline="") as file:
            texts = list(dict.fromkeys(row["text"] for row in csv.DictReader(file)))[: options.texts]
        trials = [(seconds(stock.encode, texts), seconds(ours.encode, texts)) for _ in range(3)]
        slow, fast = (len(texts) / min(times) for times in zip(*trials, strict=True))
        print(f"{table.name}: stock {slow:.0f} texts/s, CodeAloud {fast:.0f} texts/s, {fast / slow:.2f} times")


if __name__ == "__main__":
    main()
