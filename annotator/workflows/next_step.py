"""Where a study stands, and the one thing to do next."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator.analyses import reviewing
from annotator.coding import planning, rounds
from annotator.coding.blindness import hidden_segments
from annotator.coding.labels import Labels, Status
from annotator.coding.models import Purpose, Round
from annotator.corpus.models import Segment
from annotator.detectors.runs import latest_run
from annotator.reliability.figures import Headline, book_of, weakest_headline
from annotator.reliability.summary import verdict_sentence
from annotator.reliability.verdicts import Verdict
from annotator.screening import results, tables
from annotator.screening.models import Participant
from annotator.studies.models import Member
from annotator.studies.team import coders_of


class Step(NamedTuple):
    title: str
    why: str
    action: str = ""
    page: str = ""  # the name of its address
    round: int | None = None
    query: str = ""


@dataclass
class Standing:
    """The study as this member may see it."""

    member: Member

    @cached_property
    def hidden(self) -> set[int]:
        return hidden_segments(self.member)

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.member.study, hidden=self.hidden)

    @cached_property
    def live(self) -> set[int]:
        return set(Segment.objects.live(self.member.study).values_list("id", flat=True))

    @cached_property
    def coded(self) -> set[int]:
        return self.live.intersection(self.labels.answered) - self.hidden

    @cached_property
    def disputed(self) -> set[int]:
        return self.live & self.labels.having(Status.DISPUTED)

    @cached_property
    def reliability(self) -> Headline | None:
        return weakest_headline(self.member.study)

    @cached_property
    def verdict(self) -> str:
        found = self.reliability
        return verdict_sentence(found.figures, book_of(found.round)) if found else ""


def next_step(standing: Standing) -> Step:
    member = standing.member
    if waiting := rounds.waiting_rounds(member):
        title = _("%(round)s is waiting for you") % {"round": waiting[0]}
        return Step(title, _("You can stop at any time and go on later."), _("Start coding"), "desk", waiting[0].number)
    if not member.is_lead:
        tagging = reviewing.reviews_of(member).filter(together=False, taggers__member=member, taggers__finished=False)
        if tagging.exists() and not reviewing.is_blind(member):
            return Step(_("Errors to tag with themes"), _("You can stop at any time and go on later."))
        return Step(_("Nothing is waiting for you"), _("New work shows here when a lead opens a round."))
    return _screening(standing) or _setting_up(standing) or _agreeing(standing) or _coding(standing)


def _screening(standing: Standing) -> Step | None:
    """Coding is optional in such a study, so its steps follow only once there are codes."""
    member = standing.member
    if not member.study.is_screening:
        return None
    if not Participant.objects.live(member.study).exists():
        why = _("One table holds what each participant said to each sentence, and the outcomes that you know.")
        return Step(_("Import the responses"), why, _("Import a table"), "screening-import")
    found, action = results.newest_result(member), _("Open the screening")
    if (job := results.latest_job(member.study)) and job.pending:
        return Step(_("Analysing the responses"), _("This takes a minute or two."), action, "screening")
    if found is None or found.stale:
        why = _("It compares the groups, tests the classifiers and scores participants who have no outcome yet.")
        return Step(_("Run the analysis"), why, action, "screening")
    if standing.labels.book.codes:
        return None
    why = tables.why_untested(found.figures) or _("To have the responses coded as well, start with the codebook.")
    return Step(tables.verdict(found.figures), why, action, "screening")


def _setting_up(standing: Standing) -> Step | None:
    if not standing.labels.book.codes:
        why = _("Start from a template or write your own. A coded sheet that you import brings its codes along.")
        return Step(_("Choose a codebook"), why, _("Open the codebook"), "codebook")
    if not standing.live:
        why = _("Transcripts, logs and recordings are put on one clock and cut into segments.")
        return Step(_("Import your data"), why, _("Import files"), "import")
    rounds = Round.objects.live(standing.member.study)
    if coders_of(standing.member.study).count() < 2 and not rounds.exists():
        why = _("Agreement needs two coders, and you can be one. To code alone, go straight to Rounds.")
        return Step(_("Invite a coder"), why, _("Open the team"), "team")
    if open_round := rounds.filter(state=Round.State.OPEN).first():
        title = _("%(round)s is under way") % {"round": open_round}
        return Step(title, _("It closes when every coder has finished."), _("Follow it"), "round", open_round.number)
    return None


def _agreeing(standing: Standing) -> Step | None:
    study, latest, count = standing.member.study, standing.reliability, len(standing.disputed)
    if count:
        round = (
            Round.objects.live(study).filter(assignments__segment=min(standing.disputed)).exclude(purpose="practice")
        )
        title = ngettext("Resolve %(n)s disagreement", "Resolve %(n)s disagreements", count) % {"n": count}
        why = _("A disputed code has no label until you rule. Rulings never change kappa.")
        return Step(title, why, _("Review disagreements"), "discussion", round.latest("number").number)
    if coders_of(study).count() < 2:
        return None
    if latest is None:
        why = _("Two coders code the same random sample, blind.")
        return Step(_("Check that your coders agree"), why, _("Open a reliability round"), "round-new")
    verdicts = {code["verdict"] for code in latest.figures["codes"]}
    later = Round.objects.live(study).filter(number__gt=latest.round.number, purpose__in=["coding", "active"])
    if Verdict.NOT_MET in verdicts and not later:
        if standing.labels.book.number == latest.round.version.number:
            return Step(_("Sharpen the codebook"), standing.verdict, _("Open the codebook"), "codebook")
        return Step(
            _("Try the new codebook on a fresh sample"), standing.verdict, _("Open a reliability round"), "round-new"
        )
    if Verdict.TOO_FEW in verdicts and latest.round.purpose == Purpose.RELIABILITY and not later:
        why = standing.verdict + " " + _("To go on regardless, open a coding round under Rounds.")
        return Step(_("Draw more segments"), why, _("Open a reliability round"), "round-new")
    return None


def _coding(standing: Standing) -> Step:
    if standing.live & planning.outdated(standing.labels):
        why = _("Some segments were coded before a code was added or changed its meaning.")
        return Step(_("Have segments coded again"), why, _("Open a round"), "round-new", query="kind=recoding")
    if standing.coded == standing.live:
        return Step(_("Export your labels"), _("Every segment has been coded."), _("Open the export"), "export")
    if (run := latest_run(standing.member)) and run.trained:
        why = _("The detectors pick the segments that they would learn most from, and tell you when to stop.")
        return Step(_("Code the uncertain segments"), why, _("Open the detectors"), "detectors")
    why = _("Split the segments among your coders. The detectors train as answers arrive.")
    return Step(_("Code the rest"), why, _("Open a coding round"), "round-new", query="kind=coding")
