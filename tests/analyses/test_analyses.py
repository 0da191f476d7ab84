import io
import json
import re
import statistics
from collections import defaultdict
from xml.etree import ElementTree

import numpy as np
import pytest
from django.core.management import call_command
from django.urls import reverse
from scipy import stats
from sklearn.metrics import roc_auc_score

from annotator.analyses import saved, trials
from annotator.analyses.models import Analysis
from annotator.analyses.options import Options
from annotator.coding import planning, rounds
from annotator.coding.models import Purpose
from annotator.corpus.models import Event, Segment, Session
from annotator.detectors.learners import Learners, Method
from annotator.detectors.material import Material
from annotator.detectors.vectors import choose_encoder
from annotator.errors import Refusal
from annotator.jobs import queueing, running
from annotator.jobs.progress import silent
from annotator.studies.models import Role
from annotator.workflows.backup import stored_files
from modeling import network
from tests import cast
from tests.detectors import talk

TRIAL = ("model", "inputs", "train", "test")


def by(rows, *columns):
    found = defaultdict(list)
    for row in rows:
        found[tuple(row[column] for column in columns)].append(row)
    return found


def column(rows, name):
    return np.array([float(row[name]) for row in rows])


def fold_aucs(rows):
    folds = [own for own in by(rows, "fold").values() if len(set(column(own, "label"))) == 2]
    return [roc_auc_score(column(f, "label"), column(f, "score"), sample_weight=column(f, "weight")) for f in folds]


def wins(rows):
    """Each case against each other segment."""
    scores, truth = column(rows, "score"), column(rows, "label") == 1
    return (1 + np.sign(scores[truth, None] - scores[~truth])) / 2, truth


def test_a_transfers_numbers_follow_from_its_predictions(two_languages, analyse, fetch):
    analysis = analyse("transfer", by=["language"], split="platform")
    table, predictions = fetch("analysis-download", analysis.pk), fetch("analysis-segments", analysis.pk)
    assert len(table) == 4 * 3 * 3  # trials, the whole and two platforms, two codes and their mean
    for row in (row for row in table if row["code"]):
        own = by(predictions, *TRIAL, "code")[tuple(row[name] for name in (*TRIAL, "code"))]
        own = [each for each in own if row["part"] in ("", f"platform={each['session_platform']}")]
        aucs = fold_aucs(own)
        assert (int(row["n"]), int(row["cases"])) == (len(own), column(own, "label").sum())
        assert float(row["auc"]) == pytest.approx(statistics.mean(aucs))
        if row["train"] == row["test"]:
            assert float(row["sd"]) == pytest.approx(statistics.stdev(aucs))
        else:
            pairs = wins(own)[0]
            error = np.hypot(stats.sem(pairs.mean(0)), stats.sem(pairs.mean(1)))
            assert float(row["low"]) == pytest.approx(aucs[0] - 1.959964 * error)
    assert all(len(by(own, "fold")) == 1 for own in by(predictions, *TRIAL, "group").values())
    assert float(table[0]["auc"]) > 0.7


def test_the_interval_over_groups_follows_from_the_predictions_as_documented(two_languages, analyse, fetch):
    analysis, key = analyse("transfer", by=["language"]), ("language=en", "language=de", "", "plan")
    (row,) = by(fetch("analysis-download", analysis.pk), "train", "test", "part", "code")[key]
    own = by(fetch("analysis-segments", analysis.pk), "train", "test", "code")[*key[:2], "plan"]
    (pairs, truth), groups = wins(own), np.unique([each["group"] for each in own], return_inverse=True)[1]
    rng, aucs = np.random.default_rng(0), []
    for _ in range(2000):
        times = np.bincount(rng.integers(6, size=6), minlength=6)[groups]
        aucs.append(np.average(pairs, weights=np.outer(times[truth], times[~truth])))
    tail = stats.norm.cdf(-np.sqrt(6 / 5) * stats.t.ppf(0.975, 5))
    assert [float(row["group_low"]), float(row["group_high"])] == pytest.approx(np.quantile(aucs, [tail, 1 - tail]))


def test_the_command_gives_the_pages_figures(study, two_languages, analyse, fetch):
    table = by(fetch("analysis-download", analyse("transfer", by=["language"], model="think-aloud").pk), *TRIAL[2:])
    for test in ("language=de", "language=en"):
        out = io.StringIO()
        arguments = ["--train", "language=en", "--test", test, "--recipe", "think-aloud", "--json"]
        call_command("evaluate", study.name, *arguments, stdout=out)
        lines = [json.loads(line)["auc"] for line in out.getvalue().splitlines()]
        assert lines == pytest.approx(column(table["language=en", test][:2], "auc"))


def test_a_student_in_two_slices_never_trains_their_own_test(study, two_languages, analyse, monkeypatch):
    for session in Session.objects.all():
        Session.objects.filter(pk=session.pk).update(group=session.language + session.name[-1])
    groups, seen, learner = Material(study).groups, [], Learners._learner

    def watched(*arguments):
        return lambda train, test: seen.append((train, test)) or learner(*arguments)(train, test)

    monkeypatch.setattr(Learners, "_learner", watched)
    result = analyse("transfer", by=["platform"], model="bag-of-words").result
    assert seen and not any(set(groups[train]) & set(groups[test]) for train, test in seen)
    assert [cell["codes"][0]["n"] for cell in result["cells"]] == [96] * 4


def test_a_selection_and_several_keys_make_the_slices(two_languages, analyse):
    result = analyse("validation", by=["language", "platform"], only={"platform": ["orcca"]}).result
    assert [trial["train"] for trial in result["trials"]] == [
        {"language": language, "platform": "orcca"} for language in ("de", "en")
    ]
    assert [cell["codes"][0]["n"] for cell in result["cells"]] == [48, 48]


def test_what_cannot_be_worked_out_is_said_in_words(study, codes, analyse, fetch):
    french = talk.sessions(study, 2, 20, "fr", "F")
    coded = [*french, *talk.sessions(study, 5, 20), *talk.sessions(study, 1, 20, "de", "D")]
    talk.import_labels(study, coded, codes, choose=lambda s, codes: [] if s in french else talk.true_codes(s, codes))
    talk.sessions(study, 1, 5, "es", "E")
    analysis = analyse("transfer", by=["language"])
    reasons = {key: rows[0]["reason"] for key, rows in by(fetch("analysis-download", analysis.pk), *TRIAL[2:]).items()}
    for train, test, words in [
        ("de", "de", "at least two groups"),
        ("en", "fr", "None of the tested segments"),
        ("fr", "en", "both present and absent"),
        ("en", "es", "No labels yet"),
        ("es", "en", "training slice has no labels"),
    ]:
        assert words in reasons[f"language={train}", f"language={test}"]
    assert reasons["language=de", "language=en"] == ""
    page = fetch("analysis", analysis.pk)
    assert "at least two groups" in page and not re.search(r"\b(nan|None(?! of))\b", page)
    json.dumps(analysis.result, allow_nan=False)


def test_a_code_of_one_group_has_no_auc_rather_than_one_half(study, codes, analyse):
    segments = talk.sessions(study, 5, 12)
    talk.import_labels(study, segments, codes, choose=lambda s, codes: codes[:1] if s in segments[:4] else [])
    assert analyse("validation").result["cells"][0]["codes"][0]["reason"] == "untrained"


def test_a_dispute_is_counted_even_in_a_session_with_no_label(study, codes, analyse):
    (alone,) = cast.segments(study, 1, "alone")
    talk.import_labels(study, [alone, *talk.sessions(study, 5, 12)], codes)
    talk.import_labels(study, [alone], codes, coder="other", choose=lambda segment, codes: codes)
    figures = analyse("validation", model="bag-of-words").result["cells"][0]["codes"]
    assert [(each["n"], each["disputed"]) for each in figures] == [(60, 1)] * 2


def add_log(segments, action):
    """One event of each segment's own."""
    for segment in segments:
        place = {"session": segment.session, "batch": segment.batch, "position": segment.position}
        event = Event.objects.create(**place, time=segment.start, action=action(segment))
        Segment.objects.filter(pk=segment.pk).update(event_ids=[event.pk])
    Session.objects.update(clock=[[0, 0]])


@pytest.fixture
def short_training(monkeypatch):
    monkeypatch.setattr(network, "MOST_EPOCHS", 6)


@pytest.mark.any_database
def test_the_five_inputs_find_a_code_that_only_the_log_shows(study, codes, analyse, fetch, short_training):
    segments = talk.sessions(study, 6, 16)
    add_log(segments, lambda segment: "run" if segment.position % 3 else "build")
    talk.import_labels(study, segments, codes, choose=lambda segment, codes: codes[: not segment.position % 3])
    analysis = analyse("inputs")
    table = {row["inputs"]: row for row in fetch("analysis-download", analysis.pk) if row["code"] == "plan"}
    assert list(table) == ["text", "text-context", "log", "log-text", "log-text-context"]
    assert float(table["log"]["auc"]) == 1 and float(table["text"]["auc"]) < 0.7 and table["log"]["folds"] == "3"
    assert [cell["mean"]["codes"] for cell in analysis.result["cells"]] == [1] * 5
    assert ">best<" in fetch("analysis", analysis.pk)
    call_command(
        "evaluate", study.name, "--recipe", "collaboration", "--inputs", "log-text", stdout=(out := io.StringIO())
    )
    row = table["log-text"]
    assert all(words in out.getvalue() for words in (f"AUC {float(row['auc']):.3f}", f"SD {float(row['sd']):.3f}"))


@pytest.mark.any_database
def test_without_a_log_the_text_inputs_still_run(study, two_languages, analyse, fetch, short_training):
    analysis = analyse("inputs", only={"language": ["de"]})
    assert [cell["codes"][0]["reason"] for cell in analysis.result["cells"]] == [None, None, *["no_log"] * 3]
    assert all(words in fetch("analysis", analysis.pk) for words in ("have no log", "reads only English"))
    with pytest.raises(Exception, match="need a log"):
        call_command("evaluate", study.name, "--recipe", "collaboration", "--inputs", "log")


def test_a_segment_between_events_has_the_two_before_it_and_the_one_after(study, codes):
    segments = talk.sessions(study, 1, 5)
    add_log(segments, lambda segment: "abcde"[segment.position])
    events = list(Event.objects.order_by("time"))
    Segment.objects.filter(pk=segments[2].pk).update(event_ids=[], event_before=events[2], event_after=events[3])
    assert Learners(Material(study), np.arange(5), 0).actions[1:3] == [["b"], ["b", "c", "d"]]


def test_the_collaboration_recipe_has_its_own_encoder_until_the_lead_picks_one(study, two_languages):
    def encoder(method):
        learners = Learners(Material(study), np.arange(3), 0)
        learners.prepare(method, silent)
        return learners.embedders[method].name

    assert encoder(Method("collaboration")).endswith("all-MiniLM-L6-v2")
    assert "multilingual" in encoder(Method("think-aloud"))
    choose_encoder(study, "some/other")
    assert encoder(Method("collaboration")) == "some/other"


@pytest.mark.any_database
def test_a_comparison_pairs_four_models_on_the_same_folds(two_languages, analyse, fetch, short_training):
    analysis = analyse("comparison", only={"language": ["en"]})
    predictions, pairs = fetch("analysis-segments", analysis.pk), fetch("analysis-download", analysis.pk, table="pairs")
    assert all(len(own) == 4 and len(by(own, "fold")) == 1 for own in by(predictions, "id", "code").values())
    assert len(pairs) == 2 * 6
    for pair in pairs:
        first, second = (by(predictions, "model", "code")[pair[side], pair["code"]] for side in ("first", "second"))
        assert float(pair["difference"]) == pytest.approx(np.mean(fold_aucs(first)) - np.mean(fold_aucs(second)))
        assert float(pair["p"]) <= float(pair["p_holm"]) <= 1
    assert "Default detector − Bag of words" in fetch("analysis", analysis.pk)


def test_frequencies_average_disputes_and_leave_out_segments_chosen_for_being_hard(
    study, codes, ann, bob, analyse, fetch
):
    english = cast.segments(study, ["one two / three", "four", "five six", "…"], "A", platform="x")
    german = cast.segments(study, ["eins zwei"], "B", "de", platform="x")
    round = planning.open_coding(study, [ann, bob], None, double_share=1)
    for segment in english + german:
        cast.answer(round, ann, segment, *codes[: segment in english[:2]])
        cast.answer(round, bob, segment, *codes[: segment == english[0]])
    rounds.close(round)
    hard = cast.segments(study, ["late and hard", "late and uncoded"], "C")[:1]
    cast.answer(chosen := cast.open_round([ann], hard, Purpose.ACTIVE), ann, hard[0], codes[0])
    rounds.close(chosen)
    analysis = analyse("frequencies", by=["language", "platform"])
    table = {row["slice"]: row for row in fetch("analysis-download", analysis.pk) if row["code"] == "plan"}
    row = table["language=en"]
    assert [row[name] for name in ("segments", "present", "labelled", "disputed", "n")] == ["6", "2", "4", "1", "4"]
    assert (float(row["rate"]), float(row["words_mean"])) == (1.5 / 4, 12 / 6)
    assert float(row["words_sd"]) == pytest.approx(statistics.stdev([3, 1, 2, 0, 3, 3]))
    assert {"", "platform=x", "language=de; platform=x"} < set(table)
    own = by(fetch("analysis-segments", analysis.pk), "session_language", "code")["en", "plan"]
    own = [row for row in own if row["share"]]
    assert np.average(column(own, "share"), weights=column(own, "weight")) == 1.5 / 4
    assert all(words in fetch("analysis", analysis.pk) for words in ("37.5%", "1 coded segment is outside"))
    assert "English, x" in "".join(
        ElementTree.fromstring(fetch("analysis-download", analysis.pk, format="svg")).itertext()
    )


def test_lengths_need_no_codebook(study, words, analyse, fetch):
    talk.sessions(study, 2, 5)
    analysis = analyse("frequencies")
    assert fetch("analysis-download", analysis.pk)[0]["segments"] == "10"
    assert len(fetch("analysis-segments", analysis.pk)) == 10 and "Median" in fetch("analysis", analysis.pk)


def test_the_form_starts_an_analysis_and_explains_what_it_refuses(study, lead, two_languages, client_of, fetch):
    client, address = client_of(lead), reverse("analysis-new", args=[study.pk]) + "?kind=transfer"
    form = {"by": "language", "model": "default", "inputs": "text"}
    for change, words in [({"only-language": "en"}, "needs two slices"), ({"split": "language"}, "something other")]:
        assert words in client.post(address, form | change).text
    assert "No worker is running" in client.post(address, form | {"only-platform": "orcca"}, follow=True).text
    running.run((analysis := Analysis.objects.get()).job_id)
    assert "Tested on German" in fetch("analysis", analysis.pk)
    assert re.search(r'value="orcca"[^>]* checked', fetch("analysis-new", like=analysis.pk))
    for session in Session.objects.all():
        Session.objects.filter(pk=session.pk).update(attributes={"pupil": session.name})
    with pytest.raises(Refusal, match="makes 12 slices"):
        saved.start(lead, "transfer", Options(by=["pupil"]))


@pytest.mark.parametrize("moment", ["_train", "_described"])
def test_a_cancelled_analysis_stores_nothing(lead, two_languages, fetch, monkeypatch, moment):
    analysis, step = saved.start(lead, "validation", Options()), getattr(trials, moment)
    monkeypatch.setattr(running, "REPORT_EVERY", -1)
    monkeypatch.setattr(trials, moment, lambda *arguments: queueing.cancel(analysis.job) or step(*arguments))
    running.run(analysis.job_id)
    assert Analysis.objects.get().result is None and not list(stored_files("analyses/"))
    assert "was cancelled" in fetch("analysis", analysis.pk)


def test_viewers_get_tables_and_a_coding_lead_only_earlier_ones(study, lead, two_languages, analyse, fetch, client_of):
    earlier, later = analyse("validation"), saved.start(lead, "frequencies", Options())
    viewer = cast.member(study, "vera", Role.VIEWER)
    page = fetch("analysis", earlier.pk, member=viewer)
    assert "DeLong" in page and "Predictions per segment" not in page
    cast.open_round([lead], two_languages[:2])
    running.run(later.job_id)

    def status(member, name, analysis):
        return client_of(member).get(reverse(name, args=[study.pk, analysis.pk])).status_code

    assert [status(viewer, name, earlier) for name in ("analysis-segments", "analysis-errors")] == [403, 403]
    assert [status(lead, name, earlier) for name in ("analysis", "analysis-segments", "analysis-errors")] == [
        200,
        409,
        409,
    ]
    assert [status(member, "analysis", later) for member in (lead, viewer)] == [404, 200]
    with pytest.raises(Refusal, match="finished coding"):
        saved.start(lead, "frequencies", Options())
