"""Expected values from R and other independent tools. Each case names its source. Never regenerate them."""

import json
from pathlib import Path

import pytest

CASES = json.loads(Path(__file__).with_name("statistics.json").read_text())


def cases(*statistics):
    chosen = [case for case in CASES if case["statistic"] in statistics]
    return pytest.mark.parametrize("case", chosen, ids=[case["id"] for case in chosen])
