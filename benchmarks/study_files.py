"""The files of a study of any size, with the texts and codes of a fully coded table repeated under new sessions."""

import csv
import random
from itertools import cycle, islice
from math import isqrt
from pathlib import Path

from annotator.formats.spreadsheet import write_csv

ROLES = {"id", "session", "group", "speaker", "language", "start", "end", "text"}
ACTIONS = ["add block", "move block", "set value", "run", "open graph", "ask for hint"]
SLIP = 0.02  # of the second coder's cells


def write(table: Path, folder: Path, segments: int, coded: int) -> list[str]:
    """speech.csv, log.csv with three events a segment, and answers.csv by two coders. Returns the codes."""
    with table.open(encoding="utf-8", newline="") as file:
        source = list(csv.DictReader(file))
    codes, chance = [name for name in source[0] if name not in ROLES], random.Random(0)
    chosen, length = set(chance.sample(range(segments), coded)), 2 * isqrt(segments)
    speech, log, answers = [], [], []
    for number, row in enumerate(islice(cycle(source), segments)):
        session, start = number // length, 10 * (number % length)
        name, about = f"S{session}", [f"G{session // 2}", ("en", "de")[session % 2], f"platform {session % 3}"]
        speech.append([f"u{number}", name, *about, row.get("speaker", "A"), start, start + 5, row["text"]])
        for second in (6, 7, 8):
            outcome, problem = chance.choice(["correct", "incorrect"]), f"Problem {start // 300}"
            log.append([name, start + second, chance.choice(ACTIONS), chance.randrange(1000), outcome, problem])
        if number in chosen:
            values = [int(row[code]) for code in codes]
            answers.append([f"u{number}", name, "first", *values])
            answers.append([f"u{number}", name, "second", *(value ^ (chance.random() < SLIP) for value in values)])
    files = {
        "speech.csv": (["id", "session", "group", "language", "platform", "speaker", "start", "end", "text"], speech),
        "log.csv": (["session", "time", "action", "input", "outcome", "problem"], log),
        "answers.csv": (["id", "session", "coder", *codes], answers),
    }
    for name, (header, rows) in files.items():
        with (folder / name).open("wb") as file:
            write_csv(file, header, rows)
    return codes
