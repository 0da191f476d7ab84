"""How often a proposed anchor lands within two seconds: python benchmarks/anchoring.py JUSTHINK_FOLDER"""

import csv
import random
import sys
from collections.abc import Iterable
from itertools import permutations
from pathlib import Path

from modeling.anchoring import Logged, Spoken, propose

DEVELOPMENT = {"07", "09", "11", "18", "28"}  # the teams on which the thresholds were chosen
EXCERPT = 600

Rows = list[dict[str, str]]


def read(path: Path) -> Rows:
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def report(title: str, cases: Iterable[tuple[Rows, Rows]]) -> None:
    chance, errors, total = random.Random(0), [], 0
    for transcript, log in cases:
        shift = chance.uniform(-3600, 3600)
        speech = [Spoken(float(row["start"]), float(row["end"]), row["utterance"]) for row in transcript]
        proposal = propose(speech, [Logged(float(row["time"]) + shift, row["object"]) for row in log])
        errors += [abs(proposal.offset + shift)] if proposal and proposal.sure else []
        total += 1
    hits, worst = sum(error <= 2 for error in errors), max(errors, default=0)
    print(f"{title}: {total} cases, {len(errors)} proposed, {hits} within 2 s, largest error {worst:.1f} s")


def main(folder: Path) -> None:
    said, done = ({p.stem[-2:]: read(p) for p in sorted((folder / kind).iterdir())} for kind in ("transcripts", "logs"))
    report("whole sessions", ((said[team], done[team]) for team in said))
    report("held-out teams", ((said[team], done[team]) for team in said if team not in DEVELOPMENT))
    excerpts = (
        ([row for row in said[team] if float(row["start"]) // EXCERPT == n], done[team])
        for team in said
        for n in range(int(float(said[team][-1]["start"]) // EXCERPT))
    )
    report("ten-minute excerpts", excerpts)
    report("without the robot", (([r for r in said[team] if r["interlocutor"] != "R"], done[team]) for team in said))
    report("another team's log", ((said[one], done[other]) for one, other in permutations(said, 2)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
