import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Batch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("published", models.BooleanField(default=False)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "member",
                    models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to="studies.member"),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="batches", to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Segmenting",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "rule",
                    models.CharField(
                        choices=[
                            ("between-events", "Between events"),
                            ("task-context", "Task context"),
                            ("turn", "Turn"),
                            ("utterance", "Utterance"),
                        ],
                        default="between-events",
                        max_length=16,
                    ),
                ),
                ("passive_actions", models.JSONField(default=list)),
                ("passive_actors", models.JSONField(default=list)),
                ("tutor_cuts", models.BooleanField(default=False)),
                ("categories", models.JSONField(default=dict)),
                ("context_column", models.CharField(default="context", max_length=200)),
                ("contexts", models.JSONField(default=dict)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("language", models.CharField(blank=True, max_length=8)),
                ("group", models.CharField(max_length=200)),
                ("attributes", models.JSONField(default=dict)),
                (
                    "log_clock",
                    models.CharField(
                        choices=[("relative", "Relative"), ("calendar", "Calendar"), ("minutes", "Minutes")],
                        default="relative",
                        max_length=8,
                    ),
                ),
                ("by_row", models.BooleanField(default=False)),
                (
                    "alignment",
                    models.CharField(
                        choices=[
                            ("no-log", "No log"),
                            ("no-speech", "No transcript"),
                            ("aligned", "On one clock"),
                            ("untimed", "The transcript has no times, so the log cannot be aligned with it."),
                            (
                                "no-seconds",
                                "The log's times have lost their seconds, so it cannot be aligned with speech.",
                            ),
                            ("unanchored", "The log has its own clock and needs an anchor."),
                            ("no-overlap", "Speech and log do not overlap in time. Set or check the anchor."),
                        ],
                        default="no-log",
                        max_length=12,
                    ),
                ),
                ("clock", models.JSONField(default=list)),
                ("length", models.FloatField(null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sessions", to="corpus.batch"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Recording",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.FileField(max_length=200, upload_to="")),
                ("name", models.CharField(max_length=255)),
                ("content_type", models.CharField(max_length=40)),
                ("duration", models.FloatField(null=True)),
                ("transcribed_by", models.CharField(blank=True, max_length=200)),
                (
                    "session",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="recording", to="corpus.session"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.IntegerField()),
                ("source_id", models.CharField(max_length=200)),
                ("time", models.FloatField()),
                ("raw_time", models.CharField(blank=True, max_length=60)),
                ("actor", models.TextField(blank=True)),
                ("action", models.TextField(blank=True)),
                ("input", models.TextField(blank=True)),
                ("outcome", models.TextField(blank=True)),
                ("feedback", models.TextField(blank=True)),
                ("hint_level", models.IntegerField(null=True)),
                ("problem", models.TextField(blank=True)),
                ("context", models.TextField(blank=True)),
                ("by_tutor", models.BooleanField(default=False)),
                ("extra", models.JSONField(default=dict)),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="events", to="corpus.batch"
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="corpus.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Anchor",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("moment", models.FloatField()),
                (
                    "event",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpus.event"),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="anchors", to="corpus.session"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Speaker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("role", models.CharField(blank=True, max_length=60)),
                ("context_only", models.BooleanField(default=False)),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="speakers", to="corpus.session"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Utterance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.IntegerField()),
                ("source_id", models.CharField(blank=True, max_length=200)),
                ("start", models.FloatField(null=True)),
                ("end", models.FloatField(null=True)),
                ("text", models.TextField()),
                ("extra", models.JSONField(default=dict)),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="utterances",
                        to="corpus.session",
                    ),
                ),
                (
                    "speaker",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="corpus.speaker"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("before", models.JSONField()),
                ("after", models.JSONField()),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.member"
                    ),
                ),
                (
                    "utterance",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="corrections", to="corpus.utterance"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Segment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.IntegerField()),
                ("source_id", models.CharField(max_length=220)),
                ("utterance_ids", models.JSONField(default=list)),
                ("event_ids", models.JSONField(default=list)),
                ("context", models.TextField(blank=True)),
                ("text", models.TextField()),
                ("text_revision", models.IntegerField(default=1)),
                ("speaker", models.TextField(blank=True)),
                ("roles", models.JSONField(default=list)),
                ("start", models.FloatField(null=True)),
                ("end", models.FloatField(null=True)),
                ("retired", models.BooleanField(default=False)),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="segments", to="corpus.batch"
                    ),
                ),
                (
                    "event_after",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="corpus.event"
                    ),
                ),
                (
                    "event_before",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="corpus.event"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.study"
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="segments",
                        to="corpus.session",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["session", "position"], name="corpus_segm_session_20e9b1_idx")],
            },
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["session", "time", "position"], name="corpus_even_session_329f97_idx"),
        ),
        migrations.AddIndex(
            model_name="utterance",
            index=models.Index(fields=["session", "position"], name="corpus_utte_session_d61211_idx"),
        ),
    ]
