"""What every exported table does: keep to a search, to what its reader may see, and to the shareable form."""

import hmac
from collections.abc import Iterator
from functools import cached_property, lru_cache

from django.db.models import TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator import bulk
from annotator.codebooks.book import current_book
from annotator.coding.blindness import hidden_segments
from annotator.coding.browsing import Search
from annotator.coding.sampling import random_sample
from annotator.corpus.models import Session
from annotator.formats.spreadsheet import Cell
from annotator.jobs.progress import Progress, silent
from annotator.studies.models import Member, Study
from annotator.workflows.exporting.columns import Column, Shared


class Form(TextChoices):
    FULL = "full", gettext_lazy("Everything, for your own analysis")
    SHAREABLE = "shareable", gettext_lazy("Shareable: pseudonyms, and no text")
    SHAREABLE_TEXT = "shareable-text", gettext_lazy("Shareable: pseudonyms, with the text as it is")


class Scope:
    """For a lead who is still coding, what would unblind them is left out. Without a member, nothing is."""

    def __init__(
        self, study: Study, member: Member | None = None, search: Search | None = None, form: str = Form.FULL
    ) -> None:
        self.study, self.member, self.search, self.form = study, member, search or Search(), form
        self.book = current_book(study)
        self.hidden = hidden_segments(member) if member else set()
        self.pseudonym = lru_cache(maxsize=4096)(self._pseudonym)

    @cached_property
    def ids(self) -> list[int]:
        return self.search.ids(self.study, self.hidden)

    @cached_property
    def _sample(self) -> dict[int, float]:
        return random_sample(self.study)

    def sample_cells(self, segment: int) -> list[Cell]:
        return [None, None] if segment in self.hidden else [int(segment in self._sample), self._sample.get(segment)]

    @cached_property
    def _attributes(self) -> dict[int, dict[str, Cell]]:
        return dict(Session.objects.live(self.study).exclude(attributes={}).values_list("id", "attributes"))

    @cached_property
    def _attribute_names(self) -> list[str]:
        return sorted({name for attributes in self._attributes.values() for name in attributes})

    def attribute_columns(self) -> list[Column]:
        """Any attribute may identify someone, so none is in the shareable form."""
        return [
            Column(f"attribute_{name}", _("An attribute of the session"), Shared.NEVER)
            for name in self._attribute_names
        ]

    def attribute_cells(self, session: int) -> list[Cell]:
        return [self._attributes.get(session, {}).get(name) for name in self._attribute_names]

    def _pseudonym(self, kind: Shared, names: str) -> str:
        """The same in every export of this study, and not to be worked out from a list of names."""
        parts = names.split(" / ") if kind in (Shared.PERSON, Shared.ID) else [names]
        digests = (hmac.digest(self.study.salt.bytes, f"{kind.value}{name}".encode(), "sha256") for name in parts)
        return " / ".join(f"{kind.value}-{digest[:6].hex()}" for digest in digests)


class Table:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        left_out = {Form.SHAREABLE: (Shared.NEVER, Shared.TEXT), Form.SHAREABLE_TEXT: (Shared.NEVER,)}.get(
            Form(scope.form), ()
        )
        self._kept = [
            (place, column) for place, column in enumerate(self.all_columns()) if column.shared not in left_out
        ]
        self.columns = [column for _place, column in self._kept]
        self.header = [column.name for column in self.columns]

    def all_columns(self) -> list[Column]:
        raise NotImplementedError

    def all_cells(self, progress: Progress) -> Iterator[list[Cell]]:
        raise NotImplementedError

    def rows(self, progress: Progress = silent) -> Iterator[list[Cell]]:
        if self.scope.form == Form.FULL:
            return self.all_cells(progress)
        return ([self._shared(column, row[place]) for place, column in self._kept] for row in self.all_cells(progress))

    def _shared(self, column: Column, cell: Cell) -> Cell:
        return (
            cell
            if column.shared in (Shared.KEPT, Shared.TEXT) or not cell
            else self.scope.pseudonym(column.shared, cell)
        )


def sources(columns: list[Column]) -> list[str]:
    return [column.source for column in columns]


def in_batches(ids: list[int], progress: Progress) -> Iterator[list[int]]:
    """A few thousand segments at a time, so that memory does not grow with the study."""
    for number, some in enumerate(bulk.batches(ids)):
        progress(number * bulk.BATCH / len(ids))
        yield some
