"""What the walk over all routes needs of this subject."""

from annotator.summaries import checking, prompts
from annotator.summaries.models import Summary

FOR_CODERS, FOR_VIEWERS = (), ()


def furnish(world, lead, markup):
    prompts.save_prompt(lead.study, markup, markup, {markup: markup})
    texts = dict.fromkeys(("text", "written", "model", "instruction"), markup)
    written = Summary.objects.create(segment=world.segments[2], text_revision=1, saw_outcomes=True, **texts)
    checking.check(lead, written, f"corrected {markup}", 1)
