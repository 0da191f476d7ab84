import csv
import io
import json
from xml.etree import ElementTree

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotator.codebooks.book import book_in_use
from annotator.coding import rounds
from annotator.coding.desk.items import item
from annotator.corpus import corrections, segments
from annotator.corpus.models import Batch, Event, Segment, Session, Utterance
from annotator.detectors.items import load_corpus
from annotator.errors import Refusal
from annotator.formats.responses import Responses
from annotator.screening import data, importing, placeholders, results
from annotator.screening.models import Draft, Item, Participant, Result
from annotator.studies.models import Role, Study
from annotator.workflows.privacy import requests
from tests import cast
from tests.routes.conftest import body
from tests.routes.walk import IN_A_STUDY
from tests.screening import readers
from tests.screening.readers import GOOD, POOR


def address(name, member, *more):
    return reverse(name, args=[member.study_id, *more])


def records(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_from_a_new_study_to_scores_in_the_pages(lead, client_of, quick):
    client = client_of(lead)
    page = client.post(reverse("home"), {"name": "Reading", "kind": "screening"}, follow=True)
    lead = Study.objects.get(name="Reading").members.get()
    assert page.context["address"] == address("screening-import", lead)
    assert f'href="{address("screening", lead)}"' in body(page)

    rows = [*readers.rows(), *readers.rows(1, 1, prefix="New", known=False)]
    rows[-1][3] = ""
    upload = SimpleUploadedFile("readers.csv", readers.as_csv(rows))
    page = client.post(address("screening-import", lead), {"file": upload}, follow=True)
    assert (page.context["target"], page.context["missing"], page.context["unscored"]) == (POOR, 1, 2)
    assert not Session.objects.exists()
    form = {"draft": page.context["draft"].pk, "missing": "NA, N/A, #N/A, NaN", "language": "German", "target": POOR}
    client.post(address("screening-import", lead), form | {"add": ""})
    cast.run_jobs()

    figures = client.get(address("screening", lead)).context["figures"]
    assert (figures["cases"], figures["others"], figures["missing"]) == (6, 9, 1)
    assert figures["baseline_f1"] == pytest.approx(12 / 21)
    assert figures["headline"]["f1"]["mean"] > 0.9
    assert Session.objects.live(lead.study).languages() == ["de"]
    scored = {row["participant"]: row for row in records(client.get(address("screening-scores", lead)))}
    assert [scored[name]["screen_flag"] for name in ("New00", "New01")] == ["1", "0"]
    assert [scored["New01"][key] for key in ("responses", "sbert_3", "screen_kind")] == ["2", "", "new"]
    download = address("screening-download", lead)
    for table, count in (("classifiers", 15), ("groups", 8)):
        assert len(records(client.get(download, {"table": table}))) == count
    for chart in ("histogram", "items", "f1"):
        svg = client.get(download, {"figure": chart, "embedding": "sbert"}).content
        assert ElementTree.fromstring(svg).tag == "{http://www.w3.org/2000/svg}svg"

    new = Participant.objects.get(session__name="New00")
    client.post(address("screening-participant", lead, new.pk), {"outcome": POOR.upper()})
    assert data.outcome_counts(lead.study) == {POOR: 7, GOOD: 9}
    assert results.newest_result(lead).stale and results.latest_job(lead.study).pending


def test_a_changed_reading_is_shown_before_it_is_added(screened, lead, client_of):
    draft = importing.begin(screened, "t.csv", readers.as_csv(readers.rows(1, 1)))
    page = client_of(lead).post(address("screening-import", lead), {"draft": draft.pk, "outcome": "\t", "add": ""})
    assert page.context["outcomes"] == [] and not screened.jobs.exists()


def test_later_tables_add_participants_responses_and_outcomes(screened, lead):
    rows = readers.rows(2, 2, known=False)
    readers.add(lead, [row for row in rows[:9] if row[:2] != ["R00", "2"]])
    first = set(Segment.objects.live(screened).values_list("id", "text"))
    changed = [[*rows[0][:3], "said otherwise", ""], *rows[1:]]
    assert importing.plan(importing.begin(screened, "t.csv", readers.as_csv(changed))).differing == ["R00"]
    readers.add(lead, changed)
    readers.add(lead, [["R00", POOR], ["R03", GOOD], ["R3", GOOD]], ["participant", "outcome"])
    stored = data.load(screened)
    assert [[name, item, text] for name, said in stored.said.items() for item, text in said.items()] == [
        [row[0], row[1], row[3]] for row in rows
    ]
    assert stored.outcomes == {"R00": POOR, "R03": GOOD}
    assert first < set(Segment.objects.live(screened).values_list("id", "text"))
    assert Segment.objects.live(screened).count() == 12
    with pytest.raises(Refusal, match="already"):
        readers.add(lead, rows)


def test_an_import_that_is_overtaken_leaves_nothing(screened, lead):
    readers.add(lead, readers.rows(1, 1, items=2))
    models = (Batch, Session, Utterance, Event, Segment, Item, Participant)
    before = [model.objects.count() for model in models]
    draft = importing.begin(screened, "t.csv", readers.as_csv(readers.rows(1, 3)))
    with pytest.raises(Refusal, match="meantime"):
        importing.store(draft, lead, lambda *step: Participant.objects.live(screened).update(outcome="other"))
    assert [model.objects.count() for model in models] == before


def test_coders_and_detectors_get_the_stimulus_and_never_the_outcome(screened, lead, ann):
    rows = readers.rows(1, 1)
    del rows[1]
    readers.add(lead, rows)
    screened.shown_attributes = ["outcome", "item"]
    cast.codes(screened, "inference")
    round = cast.open_round([ann], Segment.objects.live(screened).in_order())
    assignments = round.assignments.order_by("segment_id")
    shown = [item(screened, book_in_use(screened), assignment, False) for assignment in assignments]
    assert [(one["problem"], one["lines"][0]["text"]) for one in shown] == [(row[2], row[3]) for row in rows]
    corpus = load_corpus(screened)
    assert [one.problem for one in corpus.items] == [row[2] for row in rows]
    assert not any(outcome in str([shown, corpus.items]) for outcome in (POOR, GOOD))


def test_only_a_lead_who_is_not_coding_sees_outcomes_and_scores(screened, lead, ann, client_of):
    readers.add(lead, readers.rows(2, 3))
    results.update(screened)
    cast.codes(screened, "inference")
    round = cast.open_round([lead, ann], Segment.objects.live(screened)[:1])
    viewer = cast.member(screened, "viewer", Role.VIEWER)
    queries = [{}, {"table": "groups"}, {"figure": "items", "embedding": "sbert"}]
    for client in (client_of(viewer), client_of(ann)):
        for route in (route for route in IN_A_STUDY if route.parameters == ("study",)):
            for query in queries if "screening" in route.name else [{}]:
                page = body(client.get(address(route.name, lead), query))
                assert POOR not in page and GOOD not in page, route.name
    assert "Group to detect" in body(client_of(viewer).get(address("screening", lead)))
    pages = [
        ("screening-participants",),
        ("screening-scores",),
        ("screening-participant", Participant.objects.first().pk),
    ]
    assert {client_of(lead).get(address(name, lead, *more)).status_code for name, *more in pages} == {409}
    rounds.close(round)
    assert all(POOR in body(client_of(lead).get(address(name, lead, *more))) for name, *more in pages)


@pytest.mark.parametrize(("poor", "good", "known"), [(1, 1, True), (0, 3, True), (1, 1, False), (4, 6, True)])
def test_too_few_outcomes_give_a_reason_and_no_figure(screened, lead, client_of, poor, good, known):
    readers.add(lead, readers.rows(poor, good, known=known))
    results.update(screened)
    client = client_of(lead)
    assert "at least 5 participants" in body(client.get(address("screening", lead)))
    assert "not scored" in body(client.get(address("screening-participant", lead, Participant.objects.first().pk)))


def test_responses_that_never_vary_give_no_figure(screened, lead, client_of):
    readers.add(lead, [[*row[:3], "yes", row[4]] for row in readers.rows(5, 5)])
    results.update(screened)
    assert results.newest_result(lead).figures["headline"] is None
    assert "do not vary enough" in body(client_of(lead).get(address("screening", lead)))


def test_a_corrected_response_counts_and_a_split_one_stays_whole(screened, lead):
    readers.add(lead, readers.rows(1, 1))
    results.update(screened)
    said = Utterance.objects.order_by("id").first()
    corrections.correct(lead, said, corrections.wording(said)._replace(text="two parts"))
    segments.recut([said.session])
    assert results.newest_result(lead).stale
    corrections.split(lead, said, 4, None, "")
    assert data.load(screened).said["R00"]["1"] == "two parts"


def test_an_erasure_removes_what_the_participant_left(screened, lead):
    readers.add(lead, readers.rows(1, 1)[:-1])
    results.update(screened)
    importing.begin(screened, "t.csv", readers.as_csv(readers.rows()))
    requests.start(lead, "sessions", sessions=[Session.objects.get(name="R00").pk])
    cast.run_jobs()
    assert [model.objects.count() for model in (Draft, Result, Participant, Item)] == [0, 0, 1, 2]


def test_a_redaction_reaches_stimuli_and_keeps_the_responses_with_their_items(screened, lead):
    readers.add(lead, [["Mina", "Mina 1", "Mina reads.", "I am Mina", POOR]])
    requests.start(lead, "name", name="Mina", replacement="X")
    cast.run_jobs()
    assert data.load(screened) == Responses({"X 1": "X reads."}, {"X": {"X 1": "I am X"}}, {"X": POOR})


def test_the_export_of_coded_responses_has_no_outcome(screened, lead, tmp_path):
    rows = readers.rows(1, 1)
    readers.add(lead, rows)
    call_command("export", screened.name, tmp_path / "out.csv", stdout=io.StringIO())
    text = (tmp_path / "out.csv").read_text("utf-8-sig")
    assert [row["text"] for row in csv.DictReader(io.StringIO(text))] == [row[3] for row in rows]
    assert rows[0][2] in text and POOR not in text


def screen(tmp_path, rows, *options):
    (tmp_path / "t.csv").write_bytes(readers.as_csv(rows))
    call_command("screen", tmp_path / "t.csv", *options, stdout=(out := io.StringIO()))
    return out.getvalue().splitlines()


def test_the_command_gives_a_line_per_embedding_and_classifier(db, quick, tmp_path):
    rows = readers.rows(5, 8, items=4)
    lines = [json.loads(line) for line in screen(tmp_path, rows, "--json", "--scores", tmp_path / "scores.csv")]
    assert len({(line["embedding"], line["classifier"]) for line in lines}) == len(lines) == 14
    assert {(line["positive"], round(line["baseline_f1"], 3)) for line in lines} == {(POOR, 0.556)}
    assert {line["classifier"] for line in lines if line["f1"] is None and line["reason"]} == {"qda"}
    assert len((tmp_path / "scores.csv").read_text().splitlines()) == 14
    assert not Study.objects.exists()
    assert "8 of 13 participants" in screen(tmp_path, rows, "--positive", GOOD)[0]


def test_the_command_asks_what_it_cannot_know(db, quick, tmp_path):
    rows = readers.rows()
    with pytest.raises(CommandError, match="No participant has the outcome"):
        screen(tmp_path, rows, "--positive", "absent")
    with pytest.raises(CommandError, match="--positive"):
        screen(tmp_path, [*rows, ["X", *rows[0][1:4], "strayign"]])


def with_gaps():
    rows = readers.rows(5, 5)
    rows[0][3], rows[3][3], rows[7][3] = "No response.", "[no response]", "pupil left"
    return rows


def test_a_placeholder_is_decided_on_before_a_table_is_added(screened, lead, client_of):
    draft = importing.begin(screened, "t.csv", readers.as_csv(with_gaps()))
    client, form = client_of(lead), {"draft": draft.pk, "missing": "NA", "add": ""}
    assert "Check the result" in body(client.post(address("screening-import", lead), form))
    (asked,) = client.post(address("screening-import", lead), form).context["questions"]
    assert asked.n == 2 and not screened.jobs.exists()
    client.post(address("screening-import", lead), form | {asked.key: "missing"})
    cast.run_jobs()
    figures = results.newest_result(lead).figures
    assert (figures["missing"], figures["repeated"]) == (2, 0)


def test_texts_are_declared_missing_after_the_import_and_taken_back(screened, lead, client_of):
    readers.add(lead, with_gaps())
    results.update(screened)
    client, page = client_of(lead), address("screening-missing", lead)
    for name in ("screening", "findings-report"):
        assert "2 responses are frequent short texts" in body(client.get(address(name, lead)))
    (asked,) = client.get(page).context["questions"]
    assert "No response has this text" in body(client.post(page, {"text": "never said"}))
    client.post(page, {asked.key: "missing", "text": "Pupil left"})
    assert results.newest_result(lead).stale
    cast.run_jobs()
    assert results.newest_result(lead).figures["missing"] == 3 and results.people(lead)[0]["sbert"][0] is None
    assert "frequent short" not in body(client.get(address("screening", lead)))
    client.post(page, {asked.key: "said"})
    cast.run_jobs()
    assert results.newest_result(lead).figures["missing"] == 1
    requests.start(lead, "sessions", sessions=[Session.objects.get(name="R02").pk])
    cast.run_jobs()
    assert placeholders.decided(screened) == {asked.key: False}


def test_the_pages_show_no_invented_times_and_the_report_no_empty_coding(screened, lead, client_of):
    readers.add(lead, rows := readers.rows(1, 1))
    results.update(screened)
    client, said = client_of(lead), Utterance.objects.order_by("id").first()
    pages = [("data",), ("session", said.session_id), ("utterance", said.pk), ("findings-report",)]
    text = "".join(body(client.get(address(name, lead, *more))) for name, *more in pages)
    absent = ("Events", "Synchronising", "Segmenting", "Recording", "Split it", ">00:0", "No detector")
    assert [word for word in absent if word in text] == [] and rows[0][2] in text and rows[0][3] in text
    assert "is under Screening" in body(client.get(address("findings", lead)))
    form = client.get(address("utterance", lead, said.pk)).context["correct"]
    client.post(
        address("utterance", lead, said.pk),
        {"seen": 0, "start": form["start"].value(), "text": "new"},
    )
    assert data.load(screened).said["R00"]["1"] == "new"


def test_the_command_takes_usual_placeholders_as_missing_unless_told_otherwise(db, quick, tmp_path):
    lines = [screen(tmp_path, with_gaps(), "--json", *options)[0] for options in ([], ["--missing", "NA"])]
    assert [json.loads(line)["repeated"] for line in lines] == [0, 2]
