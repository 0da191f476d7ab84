"""What one subject must not do to the figures, work or secrets of another."""

import re

import numpy as np
from django.urls import reverse

from annotator.analyses import saved
from annotator.analyses.options import Options
from annotator.codebooks import editing
from annotator.coding import planning, resolving, rounds
from annotator.coding.labels import Labels, Status
from annotator.coding.models import Purpose
from annotator.corpus import anchors, corrections, describing, material
from annotator.corpus import segments as cuts
from annotator.corpus.models import Correction, Segment, Segmenting, Utterance
from annotator.detectors.evaluation import Sample
from annotator.detectors.material import Material
from annotator.findings import rates, tally
from annotator.findings.facts import Facts
from annotator.formats.records import Options as Reading
from annotator.jobs import running
from annotator.reliability.figures import latest_kappas
from annotator.studies.models import Role
from annotator.summaries import checking
from annotator.summaries.models import Summary
from annotator.web.findings_methods import paragraph
from annotator.workflows import resegmenting
from annotator.workflows.importing import undoing
from annotator.workflows.importing.paths import import_paths
from annotator.workflows.privacy import erasing
from annotator.workflows.privacy.redacting import Redaction
from modeling.rates import corpus_rate
from tests import cast
from tests.corpus import building


def load(study, path, text):
    path.write_text(text)
    import_paths(study, [path], Reading(codes=["plan"] * (",plan" in text)))
    return study.imports.order_by("id").last()


def test_an_uncoded_draw_does_not_make_hard_segments_a_random_sample(study, lead, ann):
    [plan] = cast.codes(study, "plan")
    segments = cast.segments(study, 100)
    active = cast.open_round([ann], segments[:20], Purpose.ACTIVE)
    for n, segment in enumerate(segments[:20]):
        cast.answer(active, ann, segment, *[plan] * (n % 2))
    rounds.close(active)
    rounds.close(planning.open_coding(study, [ann]))  # all the rest; nobody codes any of it
    read = Material(study)
    tested = (Sample(read).weights[:, 0] > 0) & ~np.isnan(read.labels[:, 0])
    assert tally.count(lead).drawn.sum() == 0
    assert tested.sum() == 0


def test_merging_a_later_code_does_not_leave_only_the_positives(study, lead, ann):
    [plan] = cast.codes(study, "plan")
    segments = cast.segments(study, 50)
    round = planning.open_coding(study, [ann])
    for n, segment in enumerate(segments):
        cast.answer(round, ann, segment, *[plan] * (n < 10))
    rounds.close(round)
    editing.merge_code(editing.add_code(plan.dimension, "subgoal"), plan)
    [found] = rates.rates(tally.count(lead), Labels(study).book, None)
    assert (found.coded.value, found.coded.n) == (0.2, 50)


SHEET = "session,id,text,coder,plan\nS,1,one,a,1\nS,1,one,b,0\nS,2,two,a,0\nS,2,two,b,0\n"


def test_a_ruling_outlasts_the_same_sheet_with_more_rows(study, lead, tmp_path):
    load(study, tmp_path / "sheet.csv", SHEET)
    first = Segment.objects.get(source_id="1")
    resolving.resolve(lead, first, [study.codes.get().pk], "", [a.pk for a in resolving.ruling_basis(first)])
    load(study, tmp_path / "sheet2.csv", SHEET + "T,3,three,a,1\nT,3,three,b,1\n")
    assert Labels(study)[first.pk][0].status == Status.RESOLVED


def test_the_methods_say_that_the_kappa_is_of_one_language(study, lead, ann, bob):
    [plan] = cast.codes(study, "plan")
    for language in ("en", "de"):
        segments = cast.segments(study, 40, session=language, language=language)
        round = planning.open_reliability(study, [ann, bob], 40, language)
        for n, segment in enumerate(segments):
            cast.answer(round, ann, segment, *[plan] * (n % 2))
            cast.answer(round, bob, segment, *[plan] * (n % 2 if language == "de" else n < 20))
        rounds.close(round)
    text = paragraph(Facts(lead))
    assert re.search(r"For English: .* was 0\.00 .*For German: .* was 1\.00 ", text), text
    assert "earlier attempt" not in text
    assert latest_kappas(study)[plan.pk][0] == 0


def test_answers_count_after_an_import_is_undone(study, lead, ann, tmp_path):
    [old] = cast.codes(study, "monitor")
    [segment] = cast.segments(study, 1)
    rounds.close(cast.open_round([ann], [segment], Purpose.PRACTICE))  # seals version 1
    record = load(study, tmp_path / "sheet.csv", SHEET)  # version 2
    editing.change_code(old, new_meaning=True)  # version 3
    undoing.undo(record)
    cast.answer(cast.open_round([ann], [segment], Purpose.CODING), ann, segment, old)
    assert Labels(study)[segment.pk][0].value == 1, Labels(study)[segment.pk][0]


def test_erasing_a_speaker_reaches_split_utterances(study, lead):
    session = building.session(study, [(0, "Zoltan", "my tortoise is ill oh dear"), (5, "Mia", "go on")])
    with resegmenting.changing(session):
        corrections.split(lead, Utterance.objects.get(start=0), len("my tortoise is ill "), None, "Mia")
    erasing.erase_speaker(session, "Zoltan")
    left = [*Segment.objects.values_list("speaker", "text"), *Correction.objects.values_list("before", "after")]
    assert "tortoise" not in str(left), left


def test_redaction_reaches_the_cutting_settings(study, lead):
    Segmenting.objects.create(study=study, passive_actors=["Zoltan"])
    session = building.session(study, [(0, "Mia", "a"), (5, "Mia", "b")], [(3, "e1", {"actor": "Zoltan"})])
    Redaction(study, "Zoltan", "X").apply()
    assert (Segmenting.of(study).passive_actors, cuts.recut([session])[0].retired) == (["X"], [])


def test_a_viewer_gets_no_hidden_attribute_from_an_analysis(study, lead, client_of):
    cast.codes(study, "plan")
    cast.segments(study, 3, "S1", diagnosis="dyslexia"), cast.segments(study, 4, "S2", diagnosis="none")
    analysis = saved.start(lead, "frequencies", Options(by=["diagnosis"]))
    running.run(analysis.job_id)
    page = client_of(cast.member(study, "vic", Role.VIEWER)).get(reverse("analysis", args=[study.pk, analysis.pk]))
    leaked = "dyslexia" in page.text
    assert not leaked


def checked_summary(lead, segment):
    draft = Summary.objects.create(segment=segment, text="x", written="x", text_revision=1, saw_outcomes=True)
    return checking.check(lead, draft, "corrected", 1)


def test_undo_does_not_delete_checked_summaries_and_corrections(study, lead, tmp_path):
    record = load(study, tmp_path / "t.csv", "session,text\nS,one\nS,two\n")
    checked_summary(lead, Segment.objects.first())
    said = Utterance.objects.last()
    corrections.correct(lead, said, corrections.wording(said)._replace(text="too"))
    if not undoing.obstacle(record):
        undoing.undo(record)
    assert (Summary.objects.count(), Correction.objects.count()) == (1, 1)


def test_a_summary_lapses_when_its_events_change(study, lead):
    log = [(0, "e1", {"action": "asks for a hint"}), (10, "e2", {"action": "solves"}), (20, "e3", {"action": "quits"})]
    session = building.session(study, [(5, "Mia", "hm")], log)
    checked_summary(lead, segment := Segment.objects.get())
    with resegmenting.changing(session):
        anchors.set_anchor(session, session.events.get(source_id="e2"), 0)
    assert Segment.objects.get(pk=segment.pk).event_before.source_id == "e2"
    assert not Summary.objects.for_coders().exists()


def test_reliability_does_not_draw_what_the_coders_have_discussed(study, lead, ann, bob):
    [plan] = cast.codes(study, "plan")
    segments = cast.segments(study, 5)
    round = cast.open_round([ann, bob], segments[:1], Purpose.CODING)
    cast.answer(round, ann, segments[0], plan), cast.answer(round, bob, segments[0])
    rounds.close(round)
    resolving.comment(bob, segments[0], "I see, it is a plan")
    resolving.resolve(lead, segments[0], [plan.pk], "", [a.pk for a in resolving.ruling_basis(segments[0])])
    assert not planning.open_reliability(study, [ann, bob], 5).assignments.filter(segment=segments[0]).exists()


def test_the_desk_does_not_name_a_hidden_attribute(study, ann, client_of):
    cast.codes(study, "plan")
    [segment] = cast.segments(study, ["hm"], session="P01_dyslexia")
    describing.describe(study, [segment.session], "attributes", "{2}", "diagnosis")
    round = cast.open_round([ann], [segment])
    leaked = "dyslexia" in client_of(ann).get(reverse("desk", args=[study.pk, round.number])).text
    assert not leaked


def test_a_cut_that_has_begun_is_finished_despite_a_cancel(study, lead, monkeypatch):
    monkeypatch.setattr(material, "CHUNK_ROWS", 1)
    for name in "AB":
        building.session(study, [(0, "Mia", "a"), (5, "Mia", "b")], name=name)

    def cancelled(share, step=""):
        if share > 0.5:
            raise running.Cancelled

    resegmenting.resegment(study, resegmenting.Plan({"rule": "turn"}), None, cancelled)
    texts = [segment.text for segment in Segment.objects.live(study).in_order()]
    assert texts == ["a / b"] * 2


def test_a_rate_is_never_below_what_the_labels_show_for_certain():
    labels = np.array([1] * 4 + [0] * 36 + [1] * 30 + [np.nan] * 30)  # the sample, an active round, the rest
    found = corpus_rate(labels, np.arange(100) < 40, np.full(100, 0.4))
    assert 0.34 == found.low == found.value < found.high <= 0.64


def test_a_remark_leaves_the_ruling_that_is_being_made(study, lead, ann, bob, new_page, live_server):
    [plan], [segment] = cast.codes(study, "plan"), cast.segments(study, 1)
    round = cast.open_round([ann, bob], [segment])
    cast.answer(round, ann, segment, plan), cast.answer(round, bob, segment)
    rounds.close(round)
    page = new_page(lead, live_server)
    page.goto(f"{live_server}{reverse('discussion', args=[study.pk, round.number])}")
    page.get_by_label("Reason").fill("names a goal")
    page.get_by_label("Your remark").fill("see the hint")
    page.keyboard.press("Enter")
    page.locator(".said").get_by_text("see the hint").wait_for()
    assert page.get_by_label("Reason").input_value() == "names a goal"


def test_labels_that_stand_for_themselves_do_not_make_a_small_sample_look_large():
    labels = np.array([0, 1] * 12 + [1] * 10 + [np.nan] * 470)
    chances, scores = np.where(np.arange(504) < 24, 1, 10 / 480), np.random.default_rng(0).random(504)
    assert corpus_rate(labels, ~np.isnan(labels), chances).n == 10
    assert corpus_rate(labels, ~np.isnan(labels), chances, scores).reason == "too_few"
