import random

import pytest

from modeling.anchoring import Logged, Spoken, propose
from tests.corpus import building


def invented(seed, shift=0.0):
    """Someone who reads out every second hint a second after it appears, and otherwise talks of other things."""
    chance = random.Random(seed)
    words = ["".join(chance.choices("abcdefgh", k=5)) for _ in range(300)] + ["the", "so", "unit"] * 30
    hints = [(30 * n + chance.uniform(0, 10), " ".join(chance.choices(words, k=8))) for n in range(20)]
    speech = [Spoken(time + 1, time + 4, text) for time, text in hints[::2]]
    speech += [Spoken(start, start + 3, " ".join(chance.choices(words, k=8))) for start in range(0, 600, 7)]
    return sorted(speech), [Logged(time + shift, text) for time, text in hints]


@pytest.mark.parametrize("seed", range(8))
def test_hints_read_aloud_give_the_offset(seed):
    shift = random.Random(seed).uniform(-1e4, 2e9)
    proposal = propose(*invented(seed, shift))
    assert proposal.sure and proposal.offset == pytest.approx(-shift, abs=1)


@pytest.mark.parametrize("seed", range(8))
def test_another_sessions_log_gets_no_proposal(seed):
    assert not propose(invented(seed)[0], invented(seed + 100)[1]).sure


def test_a_log_that_fits_in_two_places_gets_no_proposal():
    speech, log = invented(1)
    assert not propose(speech, log + [Logged(time + 3_000_000, text) for time, text in log]).sure


def test_nothing_in_common_is_no_proposal():
    assert propose([Spoken(0, None, "hello")], [Logged(3, "42")]) is None
    assert propose([], []) is None


def test_no_proposal_on_justhink_is_wrong(shared):
    errors = []
    for _team, transcript, log in building.justhink(shared):
        speech = [Spoken(float(row["start"]), float(row["end"]), row["utterance"]) for row in transcript]
        proposal = propose(speech, [Logged(float(row["time"]) + 777, row["object"]) for row in log])
        errors += [abs(proposal.offset + 777)] if proposal.sure else []
    assert len(errors) >= 7 and max(errors) <= 2
