"""Rounds and the human work done in them. Nothing cascades into answers or resolutions."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotator.codebooks.models import Version
from annotator.corpus.models import Batch, Segment
from annotator.studies.models import Member, Study
from annotator.summaries.models import Summary


class Purpose(models.TextChoices):
    PRACTICE = "practice", _("Practice")
    RELIABILITY = "reliability", _("Reliability")
    CODING = "coding", _("Coding")
    ACTIVE = "active", _("Active")
    IMPORTED = "imported", _("Imported")


class RoundQuerySet(models.QuerySet["Round"]):
    def live(self, study: Study) -> "RoundQuerySet":
        return self.filter(study=study).exclude(state=Round.State.STAGED).exclude(batch__published=False)


class Round(models.Model):
    class State(models.TextChoices):
        STAGED = "staged"  # its assignments are being written
        OPEN = "open"
        CLOSED = "closed"

    study = models.ForeignKey(Study, models.PROTECT, related_name="+")
    number = models.IntegerField(null=True)
    purpose = models.CharField(max_length=16, choices=Purpose.choices)
    state = models.CharField(max_length=8, choices=State.choices, default=State.STAGED)
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")  # the codebook at its opening, then closing
    target = models.FloatField()  # for kappa, fixed beforehand
    language = models.CharField(max_length=8, blank=True)  # where it is limited to one
    batch = models.ForeignKey(Batch, models.PROTECT, null=True, related_name="rounds")  # the import that brought it
    opened = models.DateTimeField(default=timezone.now)
    closed = models.DateTimeField(null=True)

    objects = RoundQuerySet.as_manager()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="distinct_round_numbers")]

    def __str__(self) -> str:
        return gettext("Round %(number)s") % {"number": self.number}

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN


class Draw(models.Model):
    """A simple random sample: each segment of `frame` was among `members` with the same `probability`."""

    round = models.OneToOneField(Round, models.CASCADE, related_name="draw")
    seed = models.BigIntegerField(null=True)  # none for imported answers
    languages = models.JSONField(default=list)  # those it could reach
    frame = models.JSONField()
    members = models.JSONField()
    probability = models.FloatField()


class Seat(models.Model):
    """A member's part in a round. Finishing locks their answers."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="seats")
    member = models.ForeignKey(Member, models.PROTECT, related_name="seats")
    finished = models.DateTimeField(null=True)

    class Meta:
        ordering = ["member_id"]
        constraints = [models.UniqueConstraint(fields=["round", "member"], name="one_seat")]


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def wanted(self) -> "AssignmentQuerySet":
        """Without work that went to someone else, or whose segment was cut anew."""
        return self.filter(moved=False, segment__retired=False)


class Assignment(models.Model):
    """Made when the round opens, so that no segment can reach more coders than planned."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="assignments", db_index=False)
    member = models.ForeignKey(Member, models.PROTECT, related_name="+", db_index=False)
    segment = models.ForeignKey(Segment, models.PROTECT, related_name="assignments", db_index=False)
    position = models.IntegerField()  # in this coder's queue
    reason = models.CharField(max_length=120, blank=True)  # why the segment was chosen; never shown to a coder
    answer = models.OneToOneField("Answer", models.PROTECT, null=True, related_name="counted_by")  # the one that counts
    locked = models.BooleanField(default=False)
    moved = models.BooleanField(default=False)

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["segment", "round", "member"], name="one_assignment")]
        indexes = [models.Index(fields=["round", "member", "position"])]


class Answer(models.Model):
    """One saved revision. It is never changed; the assignment points to the one that counts."""

    class State(models.TextChoices):
        CODED = "coded"
        SKIPPED = "skipped"
        WITHDRAWN = "withdrawn"

    class Conflict(models.TextChoices):
        STALE = "stale", _("Saved over an older version of the answer")
        LATE = "late", _("Arrived after the work was locked")

    client_id = models.UUIDField(unique=True)
    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="revisions")
    replaces = models.UUIDField(null=True)
    state = models.CharField(max_length=12, choices=State.choices, default=State.CODED)
    codes = models.JSONField(default=list)  # sorted ids of the chosen codes
    covers = models.JSONField(default=list)  # sorted ids of the codes that it says yes or no to
    skip_reason = models.TextField(blank=True)
    flagged = models.BooleanField(default=False)  # for discussion
    note = models.TextField(blank=True)
    seconds = models.FloatField(null=True)
    version = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    text_revision = models.IntegerField(default=1)
    summary = models.ForeignKey(Summary, models.SET_NULL, null=True, related_name="+")  # that was on screen
    conflict = models.CharField(max_length=8, choices=Conflict.choices, blank=True)  # kept, but never counted
    created = models.DateTimeField(default=timezone.now)


class Resolution(models.Model):
    """A lead's ruling on given answers. A later ruling replaces it; an answer that it did not see stands beside it."""

    segment = models.ForeignKey(Segment, models.PROTECT, related_name="resolutions")
    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    answer_ids = models.JSONField()
    codes = models.JSONField()
    covers = models.JSONField()
    reason = models.TextField(blank=True)
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)


class Comment(models.Model):
    """A remark in the discussion of a segment."""

    segment = models.ForeignKey(Segment, models.PROTECT, related_name="comments")
    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    text = models.TextField()
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
