"""Sessions, what was said and done in them, and the segments that are coded. Times are seconds."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotator.studies.models import Member, Study


class Batch(models.Model):
    """One import or one cut. Its rows are written unseen, and `published` shows them all at once."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="batches")
    member = models.ForeignKey(Member, models.PROTECT, null=True)
    published = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)


class Rule(models.TextChoices):
    BETWEEN_EVENTS = "between-events", _("Between events")
    TASK_CONTEXT = "task-context", _("Task context")
    TURN = "turn", _("Turn")
    UTTERANCE = "utterance", _("Utterance")


class Segmenting(models.Model):
    """How a study is cut. Without a stored row, these defaults hold."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    rule = models.CharField(max_length=16, choices=Rule.choices, default=Rule.BETWEEN_EVENTS)
    passive_actions = models.JSONField(default=list)  # events with these actions cut nothing
    passive_actors = models.JSONField(default=list)
    tutor_cuts = models.BooleanField(default=False)
    categories = models.JSONField(default=dict)  # raw action -> category
    context_column = models.CharField(max_length=200, default="context")  # an event's field, or an extra column
    contexts = models.JSONField(default=dict)  # its value -> task context; a value not listed is its own context

    @classmethod
    def of(cls, study: Study) -> "Segmenting":
        return cls.objects.filter(study=study).first() or cls(study=study)


class LogClock(models.TextChoices):
    RELATIVE = "relative"  # seconds from some start, which is the recording's unless an anchor says otherwise
    CALENDAR = "calendar"  # dates or times of day, which need an anchor
    MINUTES = "minutes"  # the seconds were lost


class Alignment(models.TextChoices):
    NO_LOG = "no-log", _("No log")
    NO_SPEECH = "no-speech", _("No transcript")
    ALIGNED = "aligned", _("On one clock")
    UNTIMED = "untimed", _("The transcript has no times, so the log cannot be aligned with it.")
    NO_SECONDS = "no-seconds", _("The log's times have lost their seconds, so it cannot be aligned with speech.")
    UNANCHORED = "unanchored", _("The log has its own clock and needs an anchor.")
    NO_OVERLAP = "no-overlap", _("Speech and log do not overlap in time. Set or check the anchor.")


UNALIGNED = (Alignment.UNTIMED, Alignment.NO_SECONDS, Alignment.UNANCHORED, Alignment.NO_OVERLAP)


class SessionQuerySet(models.QuerySet["Session"]):
    def live(self, study: Study) -> "SessionQuerySet":
        return self.filter(study=study, batch__published=True)

    def languages(self) -> list[str]:
        return sorted(self.exclude(language="").values_list("language", flat=True).distinct())


class Session(models.Model):
    study = models.ForeignKey(Study, models.PROTECT, related_name="+")
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="sessions")
    name = models.CharField(max_length=200)
    language = models.CharField(max_length=8, blank=True)
    group = models.CharField(max_length=200)  # its student or team where known, else its own name
    attributes = models.JSONField(default=dict)
    log_clock = models.CharField(max_length=8, choices=LogClock.choices, default=LogClock.RELATIVE)
    by_row = models.BooleanField(default=False)  # a coded sheet keeps its rows, whatever the study's rule
    # What the last cut found:
    alignment = models.CharField(max_length=12, choices=Alignment.choices, default=Alignment.NO_LOG)
    clock = models.JSONField(default=list)  # pairs of log time and moment; empty where the log is not aligned
    length = models.FloatField(null=True)  # to the end of the speech

    objects = SessionQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def unaligned(self) -> bool:
        return self.alignment in UNALIGNED


class Recording(models.Model):
    session = models.OneToOneField(Session, models.CASCADE, related_name="recording")
    file = models.FileField(max_length=200)
    name = models.CharField(max_length=255)
    content_type = models.CharField(max_length=40)
    duration = models.FloatField(null=True)
    transcribed_by = models.CharField(max_length=200, blank=True)  # the model, where one wrote the transcript

    @property
    def is_video(self) -> bool:
        return self.content_type.startswith("video/")

    @property
    def ends_early(self) -> bool:
        """Whisper's last end time can lie up to one window past the sound."""
        return bool(self.duration and self.session.length and self.session.length > self.duration + 30)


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


class Correction(models.Model):
    """One change to an utterance. `before` and `after` list utterances as text, speaker, start and end."""

    utterance = models.ForeignKey(Utterance, models.CASCADE, related_name="corrections")
    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    before = models.JSONField()
    after = models.JSONField()  # two, after a split
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]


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
    hint_level = models.IntegerField(null=True)
    problem = models.TextField(blank=True)
    context = models.TextField(blank=True)
    by_tutor = models.BooleanField(default=False)
    extra = models.JSONField(default=dict)

    class Meta:
        indexes = [models.Index(fields=["session", "time", "position"])]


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
    event_ids = models.JSONField(default=list)  # under task-context, its run of events
    context = models.TextField(blank=True)  # and their task context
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
