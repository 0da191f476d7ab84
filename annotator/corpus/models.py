"""Sessions, what was said and done in them, and the segments that are coded. Times are seconds."""

from django.db import models
from django.utils import timezone

from annotator.studies.models import Member, Study


class Batch(models.Model):
    """One import or one cut. Its rows are written unseen, and `published` shows them all at once."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="batches")
    member = models.ForeignKey(Member, models.PROTECT, null=True)
    published = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)


class SessionQuerySet(models.QuerySet["Session"]):
    def live(self, study: Study) -> "SessionQuerySet":
        return self.filter(study=study, batch__published=True)


class Session(models.Model):
    study = models.ForeignKey(Study, models.PROTECT, related_name="+")
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="sessions")
    name = models.CharField(max_length=200)
    language = models.CharField(max_length=8, blank=True)
    group = models.CharField(max_length=200)  # its student or team where known, else its own name
    attributes = models.JSONField(default=dict)

    objects = SessionQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class Speaker(models.Model):
    session = models.ForeignKey(Session, models.CASCADE, related_name="speakers")
    name = models.CharField(max_length=200)
    role = models.CharField(max_length=60, blank=True)
    context_only = models.BooleanField(default=False)  # shown to coders, part of no segment


class Utterance(models.Model):
    """Times are on the recording's clock, and missing in an untimed transcript."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="utterances", db_index=False)
    position = models.IntegerField()  # by start, then by the file's order
    source_id = models.CharField(max_length=200, blank=True)
    speaker = models.ForeignKey(Speaker, models.RESTRICT, null=True, related_name="+")
    start = models.FloatField(null=True)
    end = models.FloatField(null=True)
    text = models.TextField()
    extra = models.JSONField(default=dict)

    class Meta:
        indexes = [models.Index(fields=["session", "position"])]


class Event(models.Model):
    """A row of the log, on the log's own clock."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="events", db_index=False)
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="events")
    position = models.IntegerField()  # by time, then by the file's order
    source_id = models.CharField(max_length=200)
    time = models.FloatField()
    raw_time = models.CharField(max_length=60, blank=True)
    actor = models.TextField(blank=True)
    action = models.TextField(blank=True)
    input = models.TextField(blank=True)
    outcome = models.TextField(blank=True)  # "correct", "incorrect", "hint", or the log's own word
    feedback = models.TextField(blank=True)  # for a hint, its text
    problem = models.TextField(blank=True)
    context = models.TextField(blank=True)
    by_tutor = models.BooleanField(default=False)
    extra = models.JSONField(default=dict)

    class Meta:
        indexes = [models.Index(fields=["session", "position"])]


class Anchor(models.Model):
    session = models.ForeignKey(Session, models.CASCADE, related_name="anchors")
    event = models.ForeignKey(Event, models.CASCADE, related_name="+")
    moment = models.FloatField()  # when the event occurs in the recording


class SegmentQuerySet(models.QuerySet["Segment"]):
    def live(self, study: Study) -> "SegmentQuerySet":
        return self.filter(study=study, retired=False, batch__published=True)

    def in_order(self) -> "SegmentQuerySet":
        return self.order_by("session_id", "position", "id")


class Segment(models.Model):
    """The unit that is coded. It never changes its utterances: a new cut retires it and makes another."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="+")
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="segments")
    session = models.ForeignKey(Session, models.CASCADE, related_name="segments", db_index=False)
    position = models.IntegerField()  # its order in the session
    source_id = models.CharField(max_length=220)  # the export's `id`: the file's own where it had one
    utterance_ids = models.JSONField(default=list)
    text = models.TextField()
    text_revision = models.IntegerField(default=1)
    speaker = models.TextField(blank=True)  # its speakers' names, joined with " / "
    roles = models.JSONField(default=list)  # its speakers' roles
    start = models.FloatField(null=True)
    end = models.FloatField(null=True)
    event_before = models.ForeignKey(Event, models.SET_NULL, null=True, related_name="+")
    event_after = models.ForeignKey(Event, models.SET_NULL, null=True, related_name="+")
    retired = models.BooleanField(default=False)

    objects = SegmentQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["session", "position"])]
