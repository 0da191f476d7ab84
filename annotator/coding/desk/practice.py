"""What a coder learns after answering in a practice round."""

from typing import Any

from annotator.coding.labels import Labels, Status
from annotator.coding.models import Assignment, Purpose, Resolution, Round
from annotator.studies.models import Study


def feedback(study: Study, segment: int) -> dict[str, Any] | None:
    """The settled labels and the reasons given for them. Withheld looks the same as unsettled."""
    in_open_rounds = Assignment.objects.filter(segment=segment, round__state=Round.State.OPEN)
    if in_open_rounds.exclude(round__purpose=Purpose.PRACTICE).exists():
        return None
    labels = Labels(study, [segment])
    row = zip(labels.book.codes, labels[segment], strict=True)
    settled = {code.id: label for code, label in row if label.value is not None}
    if not settled:
        return None
    resolved = {code for code, label in settled.items() if label.status == Status.RESOLVED}
    chosen = [code for code, label in settled.items() if label.value]
    return {"codes": chosen, "covers": list(settled), "reasons": _reasons(segment, resolved)}


def _reasons(segment: int, resolved: set[int]) -> list[str]:
    """Of the rulings that still decide a code."""
    reasons = []
    for covers, reason in Resolution.objects.filter(segment=segment).order_by("-id").values_list("covers", "reason"):
        if reason and resolved.intersection(covers):
            reasons.append(reason)
        resolved = resolved.difference(covers)
    return reasons
