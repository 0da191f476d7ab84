"""The report's methods paragraph. Each sentence is written only where the study bears it out."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version

from django.utils.text import get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator.coding.models import Purpose, Round
from annotator.corpus.models import UNALIGNED, Alignment, Rule, Segment
from annotator.findings import rates
from annotator.findings.facts import Facts
from annotator.reliability import summary, tables
from annotator.reliability.computing import Figures
from annotator.reliability.figures import ALL, HEADLINE, book_of
from annotator.reliability.verdicts import Verdict
from annotator.studies.languages import language_name
from annotator.web.tags import count, figure, with_interval

Sentences = Iterator[str]


def listed(items: Iterable[str]) -> str:
    return str(get_text_list(list(items), _("and")))


def paragraph(facts: Facts) -> str:
    parts = (_data, _segments, _coding, _reliability, _detectors, _rates)
    software = _("The figures were computed with CodeAloud %(version)s.") % {"version": version("codealoud")}
    return " ".join([*(sentence for part in parts for sentence in part(facts)), software])


def _data(facts: Facts) -> Sentences:
    size = facts.sizes[ALL]
    if not size.sessions:
        yield _("The study has no data yet.")
        return
    yield _("The data are %(sessions)s from %(groups)s, with %(utterances)s.") % {
        "sessions": ngettext("%(n)s session", "%(n)s sessions", size.sessions) % {"n": count(size.sessions)},
        "groups": ngettext("%(n)s group", "%(n)s groups", size.groups) % {"n": count(size.groups)},
        "utterances": ngettext("%(n)s utterance", "%(n)s utterances", size.utterances) % {"n": count(size.utterances)},
    }
    if "" not in facts.sizes:
        languages = listed(language_name(code) for code in facts.sizes if code != ALL)
        yield _("They are in %(languages)s.") % {"languages": languages}
    for model, n in facts.transcribers.items():
        yield ngettext(
            "%(n)s session was transcribed automatically (%(model)s).",
            "%(n)s sessions were transcribed automatically (%(model)s).",
            n,
        ) % {"n": count(n), "model": model}
    if n := facts.alignments[Alignment.ALIGNED]:
        yield ngettext(
            "In %(n)s session, speech and the software's log were put on one clock.",
            "In %(n)s sessions, speech and the software's log were put on one clock.",
            n,
        ) % {"n": count(n)}
    if n := sum(facts.alignments[state] for state in UNALIGNED):
        yield ngettext(
            "The log of %(n)s session could not be aligned.", "The logs of %(n)s sessions could not be aligned.", n
        ) % {"n": count(n)}


def cutting(facts: Facts) -> Sentences:
    """How the sessions were really cut: a rule that needs a log does not hold for those without one."""
    rule, cut = facts.segmenting.rule, [session for session in facts.sessions if not session.by_row]
    logged = [each for each in cut if each.alignment in (Alignment.ALIGNED, Alignment.NO_SPEECH)]
    ruled = len(logged if rule == Rule.BETWEEN_EVENTS else cut)
    if rule == Rule.TASK_CONTEXT:
        ruled = Segment.objects.live(facts.study).exclude(context="").values("session").distinct().count()
    if ruled:
        sentences: dict[str, str] = {
            Rule.BETWEEN_EVENTS: _("Utterances that start between two consecutive log events were joined."),
            Rule.TASK_CONTEXT: _("Each run of log events in one task context was joined with the speech during it."),
            Rule.TURN: _("Consecutive utterances of one speaker were joined."),
            Rule.UTTERANCE: _("Each utterance was taken by itself."),
        }
        yield sentences[rule]
    if n := len(facts.sessions) - ruled:
        yield ngettext(
            "In %(n)s session, each row of the transcript was taken by itself.",
            "In %(n)s sessions, each row of the transcript was taken by itself.",
            n,
        ) % {"n": count(n)}


def _segments(facts: Facts) -> Sentences:
    if n := facts.sizes[ALL].segments:
        yield from cutting(facts)
        yield ngettext("This gave %(n)s segment.", "This gave %(n)s segments.", n) % {"n": count(n)}


def _coding(facts: Facts) -> Sentences:
    counted = [round for round in facts.visible_rounds if round.purpose != Purpose.PRACTICE]
    counted = [round for round in counted if any(share.coded for share in facts.shares[round.pk])]
    coders = {share.coder for round in counted for share in facts.shares[round.pk] if share.coded}
    if not (coders and facts.coded):
        return
    yield ngettext(
        "Of these, %(coded)s were coded by %(n)s coder for %(codes)s.",
        "Of these, %(coded)s were coded by %(n)s coders for %(codes)s.",
        len(coders),
    ) % {"n": len(coders), "coded": count(facts.coded), "codes": listed(code.label for code in facts.book.codes)}
    if any(round.purpose == Purpose.IMPORTED for round in counted):
        yield _("This includes answers that were given elsewhere and imported.")
    if n := sum(round.purpose == Purpose.ACTIVE for round in counted):
        yield ngettext(
            "In %(n)s round, segments were chosen by active learning.",
            "In %(n)s rounds, segments were chosen by active learning.",
            n,
        ) % {"n": n}
    if n := facts.resolved:
        yield ngettext("A lead ruled on %(n)s segment.", "A lead ruled on %(n)s segments.", n) % {"n": count(n)}


def _reliability(facts: Facts) -> Sentences:
    if not facts.headlines:
        yield _("Agreement between coders has not been measured in a reliability round.")
        return
    for headline in reversed(facts.headlines):
        if facts.headlines[1:]:
            named = listed(
                language_name(code) if code else _("sessions without a language") for code in headline.languages
            )
            yield _("For %(languages)s:") % {"languages": named}
        yield from _kappas(headline.round, headline.figures)
    reported = {headline.round for headline in facts.headlines}
    if n := sum(each.purpose in HEADLINE and each not in reported for each in facts.attempts):
        yield ngettext("There was %(n)s earlier attempt.", "There were %(n)s earlier attempts.", n) % {"n": n}
    if any(round.version.number != facts.book.number for round in reported):
        yield _("The codebook has been changed since.")
    if unchecked := summary.unchecked_languages(facts.study):
        yield _("Agreement was not measured in %(languages)s.") % {"languages": listed(map(language_name, unchecked))}


def _kappas(round: Round, figures: Figures) -> Sentences:
    values = {"n": count(figures["n"])}
    if round.purpose == Purpose.RELIABILITY and tables.sampling(round) == "random":
        yield (
            _(
                "Reliability was measured on %(n)s randomly drawn segments, which the coders coded without seeing "
                "each other's answers."
            )
            % values
        )
    elif tables.sampling(round) == "random":
        yield _("Reliability was measured on the imported answers to %(n)s segments with several coders.") % values
    else:
        yield _("Reliability was measured on %(n)s segments with several coders, of unknown sampling.") % values
    kappas = []
    for code, found in zip(book_of(round).codes, figures["codes"], strict=True):
        pair = found["weakest"]
        if why := tables.why_undefined(pair):
            kappas.append(_("undefined for %(code)s (%(reason)s)") % {"code": code.label, "reason": why})
        else:
            kappa = with_interval(pair["kappa"], pair["low"], pair["high"])
            kappas.append(_("%(figure)s for %(code)s") % {"figure": kappa, "code": code.label})
    many = any(found["pairs"][1:] for found in figures["codes"])
    sentence = (
        _("Cohen's kappa of the weakest pair of coders [95%% interval] was %(kappas)s, against a target of %(target)s.")
        if many
        else _("Cohen's kappa [95%% interval] was %(kappas)s, against a target of %(target)s.")
    )
    yield sentence % {"kappas": listed(kappas), "target": figure(round.target)}
    verdicts = {
        Verdict.MET: _("The target was met for %(codes)s."),
        Verdict.PROVISIONAL: _("For %(codes)s, kappa reached the target but its interval includes lower values."),
        Verdict.NOT_MET: _("The target was missed for %(codes)s."),
        Verdict.TOO_FEW: _("For %(codes)s, there were too few cases to show that the target was met."),
    }
    for verdict, told in verdicts.items():
        judged = zip(book_of(round).codes, figures["codes"], strict=True)
        if codes := [code.label for code, found in judged if found["verdict"] == verdict]:
            yield told % {"codes": listed(codes)}


def _detectors(facts: Facts) -> Sentences:
    if not (facts.run and facts.standings):
        return
    yield _(
        "Detectors were trained on %(n)s coded segments by calibrated ridge regression, on embeddings from "
        "%(encoder)s, n-grams and the segment's context."
    ) % {"n": count(facts.run.coded), "encoder": facts.run.encoder}
    if tested := [(each.code, each.figures) for each in facts.standings if each.figures and not each.figures["reason"]]:
        aucs = (
            _("%(figure)s for %(code)s") % {"figure": with_interval(**found["auc"]), "code": code.label}
            for code, found in tested
        )
        yield _(
            "In %(folds)s-fold cross-validation that kept each group whole, the mean AUC within folds was %(aucs)s."
        ) % {"folds": min(facts.run.settings["folds"], facts.run.groups), "aucs": listed(aucs)}
        unknown = any(found["sampling"] == "unknown" for _code, found in tested)
        yield (
            _("The tested labels include some of unknown sampling.")
            if unknown
            else _("Only randomly drawn segments were tested, without the disputed ones.")
        )
    if accepted := [each.code.label for each in facts.standings if each.acceptance]:
        yield _("For %(codes)s, the uncoded segments were given predictions, which are kept apart from the labels.") % {
            "codes": listed(accepted)
        }


def _rates(facts: Facts) -> Sentences:
    if not facts.coded:
        return
    if rates.is_estimated(facts.rates):
        n = count(max(each.sample.n for each in facts.rates))
        yield _("Code rates were estimated from a random sample of %(n)s segments.") % {"n": n}
        if corrected := [each.code.label for each in facts.rates if each.is_corrected]:
            yield _(
                "For %(codes)s, it was combined with out-of-fold detector scores by prediction-powered inference "
                "(PPI++)."
            ) % {"codes": listed(corrected)}
        if any(each.is_partial for each in facts.rates):
            yield _("The estimates hold only for the segments that could be drawn.")
    elif not rates.is_complete(facts.rates):
        yield _("Code rates describe the coded segments only, which are no random sample.")
    if any(each.disputed for each in facts.rates):
        yield _("In the rates, an unresolved disagreement counts with the mean of its answers.")
