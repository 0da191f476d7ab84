"""The part of a study that an analysis reads, as it stands when the job starts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from annotator.analyses import options
from annotator.analyses.models import Analysis
from annotator.analyses.saved import options_of
from annotator.corpus.models import Segment
from annotator.detectors.evaluation import SEED, Sample
from annotator.detectors.material import Material
from annotator.errors import Refusal
from modeling.resampling import REPLICATES


class Scope:
    def __init__(self, analysis: Analysis) -> None:
        self.kind, self.member, self.options = analysis.kind, analysis.member, options_of(analysis)
        self.material = Material(analysis.study)
        self.selected = options.selected(analysis.study, self.options)
        options.check(self.kind, self.options, self.selected)
        corpus = self.material.corpus
        self.sessions = np.array([item.session for item in corpus.items], int)
        self.rows = np.flatnonzero(np.isin(self.sessions, list(self.selected)))
        if not len(self.rows):
            raise Refusal(_("The selected sessions have no segments."))
        self.sample = Sample(self.material)

    def slices(self, keys: Sequence[str], rows: np.ndarray) -> list[tuple[options.Slice, np.ndarray]]:
        """Each slice with its share of these rows, which may be none."""
        return [(name, rows[np.isin(self.sessions[rows], ids)]) for name, ids in options.slices(self.selected, keys)]

    def about(self) -> dict[str, Any]:
        """What every result says of itself. Codes are kept as they were, since the codebook moves on."""
        codes = [
            {
                "name": code.name,
                "labels": {language: texts.get("label", "") for language, texts in code.wording.items()},
                "colour": code.colour,
                "sampling": "random" if random else "unknown",
            }
            for code, random in zip(self.material.book.codes, self.sample.is_random, strict=True)
        ]
        known = ~np.isnan(self.material.labels[self.rows])
        unsampled = int((known.any(1) & ~(known & (self.sample.weights[self.rows] > 0)).any(1)).sum())
        method = {"seed": SEED, "replicates": REPLICATES}
        return {"codes": codes, "version": self.material.book.number, "unsampled": unsampled} | method

    def arrays(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """What every download says of these segments."""
        material = self.material
        names = dict(Segment.objects.filter(study=material.study).values_list("id", "source_id"))
        sessions = self.sessions[rows].tolist()
        keys = [*self.options.by, *filter(None, [self.options.split])]
        described = [
            [
                names.get(id, ""),
                material.corpus.sessions[session].name,
                material.corpus.sessions[session].group,
                *(self.selected[session].get(key, "") for key in keys),
            ]
            for id, session in zip(material.ids[rows].tolist(), sessions, strict=True)
        ]
        return {
            "ids": material.ids[rows],
            "keys": np.array(keys, str),
            "described": np.array(described),  # id, session, group, and the value of each key
            "labels": material.labels[rows],
            "weights": self.sample.weights[rows].astype(float),
        }
