import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpus", "0001_initial"),
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Prompt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model", models.CharField(max_length=200)),
                ("text", models.TextField()),
                ("by_context", models.JSONField(default=list)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="summary_prompt", to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Summary",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("current", models.BooleanField(default=True)),
                ("text", models.TextField()),
                ("written", models.TextField()),
                ("model", models.CharField(max_length=200)),
                ("instruction", models.TextField()),
                ("text_revision", models.IntegerField()),
                ("event_before", models.BigIntegerField(default=0)),
                ("event_after", models.BigIntegerField(default=0)),
                ("saw_outcomes", models.BooleanField()),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("checked", models.DateTimeField(null=True)),
                (
                    "member",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.member"
                    ),
                ),
                (
                    "segment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="summaries", to="corpus.segment"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("current", True)), fields=("segment",), name="one_summary"
                    )
                ],
            },
        ),
    ]
