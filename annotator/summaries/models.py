"""A study's prompt, and its segments' summaries."""

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotator.corpus.models import Segment
from annotator.studies.models import Member, Study


class Prompt(models.Model):
    study = models.OneToOneField(Study, models.CASCADE, related_name="summary_prompt")
    model = models.CharField(max_length=200)
    text = models.TextField()
    by_context = models.JSONField(default=list)  # pairs of a task context and what is added for it


# A summary retells the words and the events around them. One written from the outcomes may give those away.
FITS = Q(
    Q(saw_outcomes=False) | Q(segment__study__hide_outcomes=False),
    text_revision=F("segment__text_revision"),
    event_before=Coalesce("segment__event_before_id", 0, output_field=models.BigIntegerField()),
    event_after=Coalesce("segment__event_after_id", 0, output_field=models.BigIntegerField()),
)
READY = Q(checked__isnull=False) & FITS


class SummaryQuerySet(models.QuerySet["Summary"]):
    def live(self, study: Study) -> "SummaryQuerySet":
        return self.filter(current=True, segment__study=study, segment__retired=False, segment__batch__published=True)

    def for_coders(self) -> "SummaryQuerySet":
        return self.filter(READY, current=True)


class Summary(models.Model):
    """Once checked it never changes, since answers point to it. A later check makes a new one."""

    segment = models.ForeignKey(Segment, models.CASCADE, related_name="summaries")
    current = models.BooleanField(default=True)
    text = models.TextField()
    written = models.TextField()  # the model's own words
    model = models.CharField(max_length=200)
    instruction = models.TextField()
    text_revision = models.IntegerField()
    event_before = models.BigIntegerField(default=0)
    event_after = models.BigIntegerField(default=0)
    saw_outcomes = models.BooleanField()
    created = models.DateTimeField(default=timezone.now)
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")  # who checked it
    checked = models.DateTimeField(null=True)

    objects = SummaryQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["segment"], condition=Q(current=True), name="one_summary")]

    def rest_on(self, segment: Segment, study: Study) -> None:
        """Note what it was written from, or checked against."""
        self.text_revision, self.saw_outcomes = segment.text_revision, not study.hide_outcomes
        self.event_before, self.event_after = segment.event_before_id or 0, segment.event_after_id or 0
