"""The codebook as the lead edits it, and its versions as coders saw it."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotator.corpus.models import Segment
from annotator.studies.models import Study


class Kind(models.TextChoices):
    ANY = "any", _("Choose all that apply")
    ONE = "one", _("Choose exactly one")
    ORDERED = "ordered", _("Choose one step of the scale")


class Dimension(models.Model):
    study = models.ForeignKey(Study, models.PROTECT, related_name="dimensions")
    titles = models.JSONField()  # by language
    kind = models.CharField(max_length=8, choices=Kind.choices, default=Kind.ANY)
    roles = models.JSONField(default=list)  # the speaker roles it is limited to; empty: all

    class Meta:
        ordering = ["id"]


class Code(models.Model):
    """A code keeps this row, and so its identity, through every version."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="codes")
    dimension = models.ForeignKey(Dimension, models.PROTECT, related_name="codes")
    position = models.IntegerField()
    name = models.CharField(max_length=100)  # its column in sheets and exports
    wording = models.JSONField(default=dict)  # by language: label, definition, rules
    colour = models.CharField(max_length=7)
    key = models.CharField(max_length=1, blank=True)
    retired = models.BooleanField(default=False)
    meaning_since = models.IntegerField(default=1)  # answers under earlier versions say nothing of it
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    merged_since = models.IntegerField(null=True)

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="distinct_code_names")]


class Example(models.Model):
    code = models.ForeignKey(Code, models.CASCADE, related_name="examples")
    text = models.TextField()
    language = models.CharField(max_length=8, blank=True)
    counter = models.BooleanField(default=False)
    segment = models.ForeignKey(Segment, models.PROTECT, null=True, related_name="+")
    removed = models.BooleanField(default=False)  # its segment has been seen, and still stays out of samples

    class Meta:
        ordering = ["id"]


class Version(models.Model):
    """The whole codebook at one time. Edits amend the newest version until it is sealed by being used."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="versions")
    number = models.IntegerField()
    content = models.JSONField(default=dict)
    sealed = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="distinct_version_numbers")]
