"""A screening study. Its responses are utterances of the corpus; its outcomes are kept apart from all of that."""

from django.db import models
from django.utils import timezone

from annotator.corpus.models import Batch, Session
from annotator.jobs.models import Job
from annotator.studies.models import Study


class Target(models.Model):
    """The outcome to detect."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    outcome = models.CharField(max_length=200)


class Placeholder(models.Model):
    """Whether responses with a certain text count as missing."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    key = models.CharField(max_length=64)  # a hash of the text
    missing = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="one_word_per_placeholder")]


class Item(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    position = models.IntegerField()
    name = models.CharField(max_length=200)
    stimulus = models.TextField()

    class Meta:
        ordering = ["position"]


class ParticipantQuerySet(models.QuerySet["Participant"]):
    def live(self, study: Study) -> "ParticipantQuerySet":
        return self.filter(session__study=study, session__batch__published=True)


class Participant(models.Model):
    """The outcome is no attribute of the session, so that no setting can show it to coders or detectors."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="participant")
    outcome = models.CharField(max_length=200, blank=True)

    objects = ParticipantQuerySet.as_manager()


class Draft(models.Model):
    """A table that was dropped and waits for the lead's word."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    name = models.CharField(max_length=255)
    table = models.JSONField()
    choices = models.JSONField(default=dict)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, related_name="+")  # while it is being stored

    def unstage(self) -> None:
        """Remove the rows of an attempt to store it that did not finish."""
        Batch.objects.filter(pk=self.batch_id or 0, published=False).delete()
        self.batch = None

    def discard(self) -> None:
        self.unstage()
        self.delete()


class Result(models.Model):
    """The study's newest analysis."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    basis = models.CharField(max_length=64)  # a hash of what it was computed from
    figures = models.JSONField()  # of groups, without their names
    names = models.JSONField()  # the outcomes of the cases and of the others
    people = models.JSONField()  # by participant id: similarities, score and flag
    created = models.DateTimeField(default=timezone.now)
