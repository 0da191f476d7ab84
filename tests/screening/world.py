"""What the walk over all routes needs of this subject."""

import pytest

from annotator.detectors.vectors import Embedder
from annotator.screening import analysis, data, importing, results
from annotator.screening.models import Participant
from tests.screening import readers

FOR_CODERS, FOR_VIEWERS = (), ("screening",)
_analysed = {}  # the same in every world, and so computed once


def furnish(world, lead, markup):
    rows = [[f"{cell} {markup}" for cell in row] for row in readers.rows(poor=5, good=5, items=1)]
    readers.add(lead, [*rows, [f"New {markup}", *rows[0][1:4], ""]], name=f"{markup}.csv")
    with pytest.MonkeyPatch.context() as patch:
        readers.stand_in(patch)
        if markup not in _analysed:
            given, target = data.load(lead.study), data.target_of(lead.study)
            _analysed[markup] = analysis.analyse(given, target, Embedder.of(lead.study))
        patch.setattr(analysis, "analyse", lambda *arguments: _analysed[markup])
        results.update(lead.study)
    later = [f"Later {markup}", *rows[0][1:], markup]
    importing.begin(lead.study, f"{markup}.csv", readers.as_csv([later], [*readers.HEADER, markup]))
    world.keys["participant"] = Participant.objects.live(lead.study).first().pk
