"""The report's sections on what was studied and how: data, segments, codebook, coders, versions and seeds."""

import platform
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from itertools import pairwise

from django.db.models import Count
from django.utils.timezone import localdate
from django.utils.translation import gettext as _

from annotator.codebooks.book import Book
from annotator.codebooks.comparing import changes
from annotator.coding.models import Round
from annotator.corpus.models import Anchor, Correction, Rule
from annotator.findings.facts import Facts
from annotator.findings.slices import ATTRIBUTE
from annotator.reliability import tables
from annotator.reliability.figures import ALL
from annotator.studies.languages import language_name
from annotator.summaries.models import Summary
from annotator.web.agreement_selection import MOST_VALUES
from annotator.web.findings_document import Part, Table
from annotator.web.findings_methods import cutting
from annotator.web.tags import clock, count, figure

LIBRARIES = ("Django", "numpy", "scipy", "scikit-learn", "sentence-transformers", "torch")


def data(facts: Facts) -> Iterator[Part]:
    sizes = facts.sizes if len(facts.sizes) > 2 else dict(list(facts.sizes.items())[:1])
    header = [_("Language"), _("Sessions"), _("Groups"), _("Utterances"), _("Log events"), _("Segments"), _("Length")]
    rows = [
        [_("All") if code == ALL else language_name(code), *map(count, size[:5]), clock(size.seconds or None)]
        for code, size in sizes.items()
    ]
    note = _("A group is the student or team that a session belongs to, and else the session itself.")
    yield Table(_("Size of the data"), header, rows, note)
    rows = []
    for way, name in facts.slices.ways.items():
        if way.startswith(ATTRIBUTE):
            values = Counter(str(each.attributes[name]) for each in facts.sessions if name in each.attributes)
            told = ", ".join(f"{value} ({count(n)})" for value, n in sorted(values.items()))
            rows.append([name, told if len(values) <= MOST_VALUES else _("%(n)s values") % {"n": count(len(values))}])
    yield Table(_("Attributes of the sessions"), [_("Attribute"), _("Values (sessions)")], rows)


def segmentation(facts: Facts) -> Iterator[Part]:
    study, how, none = facts.study, facts.segmenting, _("none")
    yield " ".join(cutting(facts))
    states = Counter(session.get_alignment_display() for session in facts.recorded)
    rows = [[state, count(n)] for state, n in states.most_common()]
    yield Table(_("Alignment of speech and log"), [_("State"), _("Sessions")], rows)
    rows = [
        [_("Corrections to the transcripts"), count(Correction.objects.filter(member__study=study).count())],
        [_("Attributes and columns shown to coders"), ", ".join(study.shown_attributes) or none],
    ]
    if facts.sizes[ALL].events:
        rows += [
            [_("Anchors between log and recording"), count(Anchor.objects.filter(session__study=study).count())],
            [_("Coders see whether actions were correct"), _("No") if study.hide_outcomes else _("Yes")],
            [_("Actions and actors that cut nothing"), ", ".join([*how.passive_actions, *how.passive_actors]) or none],
            [_("The tutor's own actions cut"), _("Yes") if how.tutor_cuts else _("No")],
        ]
    if how.rule == Rule.TASK_CONTEXT:
        contexts = [f"{value} → {context}" for value, context in how.contexts.items()]
        rows.append([_("Task context"), "\n".join([how.context_column, *contexts])])
    summaries = Summary.objects.live(study).for_coders().values_list("model").annotate(Count("id")).order_by("model")
    for model, n in summaries:
        rows.append([_("Checked summaries by %(model)s, shown to coders") % {"model": model}, count(n)])
    if facts.sessions:
        yield Table(_("Settings as they stand now"), [_("Setting"), _("Value")], rows)


def codebook(facts: Facts) -> Iterator[Part]:
    for dimension in facts.book.dimensions:
        rows = []
        for code in dimension.codes:
            examples = [f"{'✕' if each['counter'] else '✓'} {each['text']}" for each in code.examples]
            rows.append([code.label, "\n".join(filter(None, [code.definition, code.rules])), "\n".join(examples)])
        note = _("Codebook version %(number)s. %(kind)s.") % {
            "number": facts.book.number,
            "kind": dimension.instruction,
        }
        if dimension.roles:
            note += " " + _("Only for these speakers: %(roles)s.") % {"roles": ", ".join(dimension.roles)}
        yield Table(dimension.title, [_("Code"), _("Definition and rules"), _("Examples")], rows, note)
    rows = [
        [str(new.number), change.subject, change.what]
        for old, new in pairwise(map(Book, facts.study.versions.all()))
        for change in changes(old, new)
    ]
    yield Table(_("Changes to the codebook"), [_("Version"), _("Code or dimension"), _("Change")], rows)


def sampling(round: Round) -> str:
    return {"random": _("random"), "chosen": _("chosen"), "unknown": _("unknown")}[tables.sampling(round)]


def coders(facts: Facts) -> Iterator[Part]:
    rows = []
    for round in facts.visible_rounds:
        closed = localdate(round.closed).isoformat() if round.closed else _("still open")
        about = [str(round.number), round.get_purpose_display(), sampling(round), str(round.version.number), closed]
        rows += [[*about, share.coder, *map(count, share[2:])] for share in facts.shares[round.pk]]
    header = [_("Round"), _("Purpose"), _("Sampling"), _("Codebook"), _("Closed"), _("Coder")]
    note = _("Practice answers never become labels. Segments that a later cut retired are not counted.")
    yield Table(_("Segments per round and coder"), [*header, _("Assigned"), _("Coded"), _("Skipped")], rows, note)
    if not rows:
        yield _("Nothing has been coded yet.")


def versions(facts: Facts) -> Iterator[Part]:
    rows = [["CodeAloud", version("codealoud")], ["Python", platform.python_version()]]
    rows += [[name, version(name)] for name in LIBRARIES]
    if run := facts.run:
        rows += [
            [_("Detector run"), f"{run.number} (CodeAloud {run.settings['codealoud']})"],
            [_("Encoder"), run.encoder],
            [_("Encoder's revision"), run.revision],
            [_("Seed of the folds"), str(run.seed)],
        ]
    yield Table(_("Software and models"), [_("Part"), _("Version")], rows)
    rows = [
        [str(number), _("imported") if seed is None else str(seed), figure(probability, 4)]
        for number, seed, probability in facts.draws
    ]
    yield Table(_("Random draws"), [_("Round"), _("Seed"), _("Chance of being drawn from its frame")], rows)
