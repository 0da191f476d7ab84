"""Times `codealoud import` on a table of utterances: python benchmarks/importing.py UTTERANCES.csv

The table has `id`, `session`, `speaker`, `timestamp` and `text`. The other inputs are made from its rows.
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

from annotator.formats.spreadsheet import write_csv, write_xlsx

CODES = ["process", "plan", "act", "wrong"]


def run(home: Path, *arguments: object) -> str:
    started = time.perf_counter()
    command = [sys.executable, "-m", "annotator.management.cli", *map(str, arguments)]
    process = subprocess.Popen(command, env=os.environ | {"CODEALOUD_HOME": str(home)}, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("the import failed")
    wall, processor = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return f"{wall:.1f} s, {processor:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB, load {os.getloadavg()[0]:.1f}"


def derive(table: Path, folder: Path) -> None:
    """The same rows as a workbook and as a coded sheet, and a log with an event for every second one."""
    chance = random.Random(0)

    def rows() -> "csv.DictReader[str]":
        return csv.DictReader(table.open(encoding="utf-8", newline=""))

    header = list(rows().fieldnames or [])
    with (folder / "same.xlsx").open("wb") as file:
        write_xlsx(file, header, (list(row.values()) for row in rows()))
    with (folder / "coded.csv").open("wb") as file:
        write_csv(file, header + CODES, ([*row.values(), *chance.choices((0, 1), k=len(CODES))] for row in rows()))
    with (folder / "log.csv").open("wb") as file:
        events = (
            (row["session"], str(datetime.fromisoformat(row["timestamp"]) + timedelta(seconds=3)), "enters", number)
            for number, row in enumerate(rows())
            if number % 2
        )
        write_csv(file, ["session", "time", "action", "input"], events)


def main(table: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        derive(table, folder)
        (folder / "one.txt").write_text("A: hello")
        cases: dict[str, list[object]] = {
            "CSV": [table],
            "XLSX": [folder / "same.xlsx"],
            "CSV with a log": [table, folder / "log.csv"],
            "CSV with four codes": [folder / "coded.csv", "--codes", ",".join(CODES)],
        }
        for number, (title, arguments) in enumerate(cases.items()):
            home = folder / f"home{number}"
            run(home, "read", folder / "one.txt")  # sets the installation up
            print(f"{title}: {run(home, 'import', 'study', *arguments)}", flush=True)
            print(f"{title}, again: {run(home, 'import', 'study', *arguments)}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
