"""Replacing a name wherever a study holds it."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.db.models import F, Model, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from annotator import bulk
from annotator.corpus.models import Segment, Session, Speaker
from annotator.errors import Refusal
from annotator.jobs.progress import Progress, silent
from annotator.studies.models import Study

# Per model: the way to its study, and the fields that hold what people said, typed or named.
PLACES = {
    "corpus.Session": ("study", "name group attributes"),
    "corpus.Speaker": ("session__study", "name"),
    "corpus.Recording": ("session__study", "name"),
    "corpus.Utterance": ("session__study", "source_id text extra"),
    "corpus.Correction": ("utterance__session__study", "before after"),
    "corpus.Event": ("session__study", "source_id actor action input feedback problem context extra"),
    "corpus.Segment": ("study", "source_id text speaker context"),
    "corpus.Segmenting": ("study", "passive_actions passive_actors categories contexts"),
    "codebooks.Code": ("study", "wording"),
    "codebooks.Example": ("code__study", "text"),
    "codebooks.Version": ("study", "content"),
    "summaries.Prompt": ("study", "text by_context"),
    "summaries.Summary": ("segment__study", "text written instruction"),
    "coding.Answer": ("assignment__round__study", "note skip_reason"),
    "coding.Resolution": ("segment__study", "reason"),
    "coding.Comment": ("segment__study", "text"),
    "analyses.Analysis": ("study", "title only"),
    "analyses.Review": ("study", "title"),
    "analyses.Task": ("review__study", "train test"),
    "analyses.Theme": ("review__study", "name description"),
    "analyses.Tagging": ("case__review__study", "note"),
    "screening.Item": ("study", "name stimulus"),
    "studies.AuditEntry": ("study", "detail"),
    "workflows.Origin": ("session__study", "log_ids"),
}
STRUCTURE = {"kind", "language", "colour", "key"}  # JSON keys whose values are ours
MAPPINGS = {"categories", "contexts"}  # fields whose keys are values of the log


class Redaction:
    """Matches the name as a whole word in any letter case, also in `Anna_03`, `Anna's` and the German `Annas`."""

    def __init__(self, study: Study, name: str, replacement: str) -> None:
        self.study, self.replacement, self.words = (
            study,
            replacement.strip(),
            unicodedata.normalize("NFC", name).split(),
        )
        if len("".join(self.words)) < 2:
            raise Refusal(_("A name to redact needs at least two characters."))
        # Chinese, Japanese, Korean and Thai attach words to a name without a space.
        spaced = not re.search("[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]", name)
        before, after = (r"(?<![^\W\d_])", r"(?=s?(?![^\W\d_]))") if spaced else ("", "")
        before += r"(?<!\d)" * self.words[0][0].isdigit()
        after += r"(?!\d)" * self.words[-1][-1].isdigit()
        self.pattern = re.compile(before + r"[\s_]+".join(map(re.escape, self.words)) + after, re.IGNORECASE)
        if not self.replacement or self.pattern.search(self.replacement):
            raise Refusal(_("Choose a replacement that does not hold the name."))

    def check_nobody_merges(self) -> None:
        """Two students under one pseudonym would become one group."""
        sessions, speakers = Session.objects.filter(study=self.study), Speaker.objects.filter(session__study=self.study)
        for names in (sessions.values_list("name"), sessions.values_list("group"), speakers.values_list("name")):
            distinct = {name for (name,) in names}
            if len({self.scrub(name) for name in distinct}) < len(distinct):
                raise Refusal(
                    _("That would give two sessions, groups or speakers one name. Choose another replacement.")
                )

    def scrub(self, value: Any, key: str = "") -> Any:
        if isinstance(value, str):
            return value if key in STRUCTURE else self.pattern.sub(lambda match: self.replacement, value)
        if isinstance(value, list):
            return [self.scrub(item) for item in value]
        if isinstance(value, dict) and key in MAPPINGS:
            return {self.scrub(k): self.scrub(v) for k, v in value.items()}
        if isinstance(value, dict):
            return {k: self.scrub(v, k) for k, v in value.items()}
        return value

    def hits(self, progress: Progress = silent) -> Iterator[tuple[QuerySet[Any], dict[str, Any]]]:
        """Each row that holds the name, with its new values."""
        for number, (label, (path, names)) in enumerate(PLACES.items()):
            progress(number / len(PLACES), _("Searching"))
            model, fields = apps.get_model(label), names.split()
            ids = self._candidates(model, fields).filter(**{path: self.study}).values_list("pk", flat=True)
            for some in bulk.batches(list(ids)):
                for pk, *values in model.objects.filter(pk__in=some).values_list("pk", *fields):
                    new = {field: self.scrub(value, field) for field, value in zip(fields, values, strict=True)}
                    if changed := {
                        field: new[field] for field, old in zip(fields, values, strict=True) if new[field] != old
                    }:
                        yield model.objects.filter(pk=pk), changed

    def _candidates(self, model: type[Model], fields: list[str]) -> QuerySet[Any]:
        """Narrowed by the name's longest run of ASCII, which every database stores and folds alike."""
        rows = model._base_manager.alias(**{f"text_of_{field}": Cast(field, TextField()) for field in fields})
        run = max(re.findall("[A-Za-z0-9]*", " ".join(self.words)), key=len)
        return rows.filter(Q(*((f"text_of_{field}__icontains", run) for field in fields), _connector=Q.OR))

    def apply(self, progress: Progress = silent) -> int:
        """Returns how many rows changed. Answers stay with their segments."""
        self.check_nobody_merges()
        count = 0
        for row, changed in self.hits(progress):
            revised = {"text_revision": F("text_revision") + 1} if row.model is Segment and "text" in changed else {}
            count += row.update(**changed, **revised)
        return count
