"""What the walk over all routes needs of this subject."""

from annotator.analyses import errors, reviewing, saved
from annotator.analyses.models import Kind
from annotator.analyses.options import Options
from annotator.coding.models import Round
from annotator.jobs import running

FOR_CODERS = ("review", "review-case", "review-theme", "review-finish")
FOR_VIEWERS = ("analyses", "analysis", "analysis-download", "review")


def furnish(world, lead, markup):
    """Made while the open round is set aside, since nobody who is coding may start or tag anything."""
    Round.objects.filter(pk=world.open.pk).update(state=Round.State.CLOSED)
    analysis = saved.start(lead, Kind.TRANSFER, Options(by=[markup], model="bag-of-words"), markup)
    running.run(analysis.job_id)
    analysis.refresh_from_db()
    wrong = [errors.Error(1, world.segments[0].pk, markup, True, 0.25)]
    taggers = lead.study.members.filter(name__in=[lead.name, "ann"])
    review = reviewing.open_review(analysis, wrong, False, taggers, 1, markup)
    for member in taggers:
        reviewing.tag(review.cases.get(), member, [], markup, markup)
    reviewing.come_together(review)
    review.themes.update(description=markup)
    Round.objects.filter(pk=world.open.pk).update(state=Round.State.OPEN)
    world.keys |= {"analysis": analysis.pk, "review": review.pk, "case": 1, "theme": review.themes.first().pk}
