"""Saved analyses, which can be made again, and the themes that people give to errors, which cannot."""

from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotator.corpus.models import Segment
from annotator.jobs.models import Job
from annotator.studies.models import Member, Study


class Kind(models.TextChoices):
    FREQUENCIES = "frequencies", _("Frequencies and lengths")
    VALIDATION = "validation", _("Cross-validation")
    TRANSFER = "transfer", _("Transfer")
    INPUTS = "inputs", _("Five inputs")
    COMPARISON = "comparison", _("Model comparison")


class Analysis(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="analyses")
    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=16, choices=Kind.choices)
    title = models.CharField(max_length=200)
    options = models.JSONField()  # the fields of `Options`, but for `only`
    only = models.JSONField(default=dict)  # key -> the values that a session may have
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    # Published together, and removed together by a redaction or an erasure:
    as_of = models.DateTimeField(null=True)  # no answer given later is in it
    result = models.JSONField(null=True)
    file = models.FileField(max_length=200, blank=True)  # named numpy arrays, a row per segment


class Review(models.Model):
    """A fixed list of errors to be tagged. It needs nothing of the analysis that it came from."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="reviews")
    title = models.CharField(max_length=200)
    own_threshold = models.BooleanField()  # else .5
    errors = models.IntegerField()  # how many its cases were drawn from
    as_of = models.DateTimeField()  # of its labels and scores
    together = models.BooleanField(default=False)  # until then, each tagger sees only their own themes and tags


class Tagger(models.Model):
    review = models.ForeignKey(Review, models.CASCADE, related_name="taggers")
    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    finished = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["review", "member"], name="one_place_per_tagger")]


class Task(models.Model):
    """What a review's errors were made in, such as the transfer from English to German."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="tasks")
    number = models.IntegerField()
    model = models.CharField(max_length=20)
    inputs = models.CharField(max_length=20)
    train = models.JSONField()  # slices
    test = models.JSONField()

    TRIAL = ("model", "inputs", "train", "test")

    class Meta:
        ordering = ["number"]

    @property
    def trial(self) -> dict[str, Any]:
        """As in an analysis's result."""
        return {name: getattr(self, name) for name in self.TRIAL}


class Case(models.Model):
    """One code misjudged on one segment. If an import is undone, it outlives the segment for the sake of its tags."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="cases")
    number = models.IntegerField()
    task = models.ForeignKey(Task, models.CASCADE, related_name="+")
    segment = models.ForeignKey(Segment, models.SET_NULL, null=True, related_name="+")
    code = models.TextField()  # its name then
    label = models.BooleanField()
    score = models.FloatField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["review", "number"], name="distinct_case_numbers")]


class Theme(models.Model):
    review = models.ForeignKey(Review, models.PROTECT, related_name="themes")
    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    name = models.CharField(max_length=120)
    description = models.TextField(blank=True)
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")  # never itself merged

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Tagging(models.Model):
    """What someone said of a case. Rows are only added: a member's newest counts, or of the joint ones the newest."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="taggings")
    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    joint = models.BooleanField()
    themes = models.JSONField()  # ids; none means that no theme fits
    note = models.TextField(blank=True)
    example = models.BooleanField(default=False)
    late = models.BooleanField(default=False)  # it arrived after its stage or another's change, and does not count
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
