"""The lead's word on texts such as "No response.": missing, or what was said. The responses themselves stay."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from annotator.formats import responses
from annotator.formats.responses import Responses
from annotator.screening.models import Placeholder
from annotator.studies import audit
from annotator.studies.models import Act, Study

MOST_ASKED = 10


class Question(NamedTuple):
    key: str
    text: str
    n: int
    missing: bool | None  # None until the lead has said


def key(text: str) -> str:
    return hashlib.sha256(responses.gist(text).encode()).hexdigest()


def decided(study: Study) -> dict[str, bool]:
    return dict(Placeholder.objects.filter(study=study).order_by("key").values_list("key", "missing"))


def questions(study: Study, given: Responses) -> list[Question]:
    """The texts that have been decided on, and the commonest others that look like placeholders."""
    known, suspect = decided(study), responses.placeholders(given)
    asked = [key(text) for text in suspect if key(text) not in known][:MOST_ASKED]
    counts, spelled = Counter[str](), dict[str, str]()
    for text, n in Counter(_texts(given)).most_common():
        counts[spelled.setdefault(key(text), text)] += n
    shown = ((own, text) for own, text in spelled.items() if own in known or own in asked)
    return [Question(own, text, counts[text], known.get(own)) for own, text in shown]


def answers(asked: list[Question], sent: Mapping[str, object]) -> dict[str, bool]:
    """What a form with screening/placeholders.html says."""
    return {each.key: sent[each.key] == "missing" for each in asked if sent.get(each.key) in ("missing", "said")}


def decide(study: Study, missing: Mapping[str, bool]) -> None:
    for own, value in missing.items():
        Placeholder.objects.update_or_create(study=study, key=own, defaults={"missing": value})
    if missing:
        audit.record(study, Act.SETTINGS, "missing responses")


def counted(study: Study, given: Responses) -> Responses:
    """Without the responses that stand for a missing one."""
    known = decided(study)
    return responses.without(given, {text for text in _texts(given) if known.get(key(text))})


def keys_in(given: Responses) -> set[str]:
    return set(map(key, _texts(given)))


def _texts(given: Responses) -> Iterator[str]:
    return (text for said in given.said.values() for text in said.values())
