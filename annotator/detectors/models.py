"""Cached vectors, training runs, learning curves and the lead's choices about detectors."""

from django.db import models
from django.utils import timezone

from annotator.codebooks.models import Code
from annotator.studies.models import Member, Study


class Vector(models.Model):
    """A text's embedding, shared by all studies of the installation."""

    key = models.CharField(max_length=32, primary_key=True)  # a hash of the encoder, its revision and the text
    values = models.BinaryField()  # float16


class Setup(models.Model):
    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    encoder = models.CharField(max_length=300)


class Scoring(models.Model):
    """Scores for a study's segments. The file is written first, and the row publishes it."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)  # no answer given later is in it
    codes = models.JSONField()  # per column of its arrays: id, name, and what the code meant then
    figures = models.JSONField()  # per column: the evaluation
    segments = models.IntegerField()
    file = models.FileField(max_length=200)  # named numpy arrays

    class Meta:
        abstract = True


class Run(Scoring):
    """One training. Its file also holds the labels that it learnt from, and the detector."""

    number = models.IntegerField()
    fingerprint = models.CharField(max_length=32)  # of everything that decides the result
    encoder = models.CharField(max_length=300)
    revision = models.CharField(max_length=64)
    seed = models.IntegerField()
    settings = models.JSONField()
    weights = models.JSONField()  # how much each block of features counts
    coded = models.IntegerField()
    groups = models.IntegerField()  # that have a coded segment

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="distinct_run_numbers")]

    @property
    def trained(self) -> bool:
        """Before there are labels, a run knows only how segments resemble the codebook."""
        return bool(self.weights)


class Loan(Scoring):
    """Scores from the detectors of another study."""

    lender = models.ForeignKey(Study, models.PROTECT, related_name="+")
    run_number = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "lender"], name="one_loan_per_lender")]


class Curve(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    created = models.DateTimeField()
    encoder = models.CharField(max_length=300)
    codes = models.JSONField()
    coded = models.IntegerField()
    points = models.JSONField()  # per code: the figures at each training size

    class Meta:
        ordering = ["created"]


class Acceptance(models.Model):
    """The lead's decision to let one run predict a code for the uncoded rest."""

    code = models.OneToOneField(Code, models.CASCADE, related_name="+")
    run = models.ForeignKey(Run, models.PROTECT, related_name="acceptances")
    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
