"""What the language model is told about a segment: no more than a coder sees of it."""

from django.utils.translation import gettext as _

from annotator.corpus import timeline
from annotator.corpus.models import Segment
from annotator.studies.models import Study
from annotator.summaries.models import Prompt


def prompt_of(study: Study) -> Prompt:
    default = _(
        "Below is a short stretch of a lesson: what the learners said, and what the software logged. "
        "Summarise it in at most three sentences, in the language that they speak. Say what they talk about and what "
        "they do. Keep to what is there: do not judge their work, and do not guess at their intentions."
    )
    return Prompt.objects.filter(study=study).first() or Prompt(study=study, text=default)


def save_prompt(study: Study, model: str, text: str, by_context: dict[str, str]) -> None:
    pairs = [[context, added] for context, added in by_context.items() if added]
    Prompt.objects.update_or_create(study=study, defaults={"model": model, "text": text, "by_context": pairs})


def task_contexts(study: Study, most: int = 50) -> list[str]:
    contexts = Segment.objects.live(study).exclude(context="").values_list("context", flat=True)
    return list(contexts.order_by("context").distinct()[:most])


def instruction(prompt: Prompt, context: str) -> str:
    return "\n\n".join(filter(None, [prompt.text, dict(prompt.by_context).get(context)]))


def material(study: Study, segment: Segment) -> str:
    """Speech and actions in order. A segment that lies between two events comes with both."""
    near = timeline.around(study, segment, 1, 1)
    edges = [[line for line in side if isinstance(line, timeline.Action)] for side in (near.before, near.after)]
    lines = near.lines if segment.event_ids else [*edges[0], *near.lines, *edges[1]]
    facts = {"Task context": segment.context, "Problem": near.problem}
    return "\n".join([*(f"{name}: {fact}" for name, fact in facts.items() if fact), *map(_line, lines)])


def _line(line: timeline.Line) -> str:
    if isinstance(line, timeline.Speech):
        return f"{line.speaker or 'Speaker'}: {line.text}"
    parts = [line.actor, line.category, line.action, line.context, line.input, line.outcome, line.feedback]
    return f"[Log] {' | '.join(filter(None, parts))}"
