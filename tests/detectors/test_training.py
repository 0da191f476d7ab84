import json

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from annotator.codebooks import editing
from annotator.codebooks.models import Code
from annotator.coding.labels import Labels
from annotator.coding.models import Purpose
from annotator.detectors import runs, scores, training
from annotator.detectors.items import load_corpus
from annotator.detectors.models import Run
from annotator.detectors.training import train
from annotator.jobs import queueing, running
from annotator.jobs.models import Job
from annotator.studies import team
from tests import cast
from tests.corpus import building
from tests.detectors import talk


def evaluation(capsys, *arguments):
    call_command("evaluate", "Stoichiometry", "--json", *arguments)
    return {line["code"]: line for line in map(json.loads, capsys.readouterr().out.splitlines())}


def test_a_burst_of_answers_makes_one_run_that_scores_every_segment(study, codes, segments, ann):
    round = cast.open_round([ann], segments[::3], Purpose.CODING)
    for segment in segments[::3]:
        cast.answer(round, ann, segment, *talk.true_codes(segment, codes))
    assert Job.objects.filter(task=queueing.RETRAIN).count() == 1
    cast.run_jobs()
    assert Run.objects.get().coded == 60
    found = scores.Scores(study)
    planning = [found[segment.pk][0] for segment in segments if "next will" in segment.text]
    others = [found[segment.pk][0] for segment in segments if "next will" not in segment.text]
    assert np.mean(planning) > 0.7 > 0.2 > np.mean(others)


def test_nothing_new_makes_no_run_and_a_forced_one_gives_the_same_result(study, half_coded):
    first = train(study)
    assert train(study) == first
    again = train(study, force=True)
    assert (again.number, again.figures) == (2, first.figures)
    assert np.array_equal(*(runs.read(run, "scores")[0] for run in (first, again)))
    assert np.isnan(runs.read(again, "labels")[0][:, 0]).tolist() == [False, True] * 90


def test_a_text_is_embedded_once_per_installation(study, half_coded, words):
    train(study)
    other = team.create_study("Other", None)
    cast.codes(other, "plan", "error")
    cast.segments(other, [half_coded[0].text, "something new", "something new"])
    words.seen.clear()
    train(other)
    assert words.seen == ["something new"]


def test_a_job_that_is_killed_and_then_delivered_twice_ends_in_one_run(study, half_coded, monkeypatch):
    queueing.request_retraining(study.pk)
    job = Job.objects.get(task=queueing.RETRAIN)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Run, "save", lambda run: exit())
        running.run(job.pk)
    assert not Run.objects.exists()
    for _ in range(2):
        Job.objects.filter(pk=job.pk).update(state=Job.State.QUEUED)
        running.run(job.pk)
    assert [Run.objects.get().file.name.split("/")[-1]] == default_storage.listdir(runs.folder_of(study))[1]


def test_two_workers_at_once_end_in_one_run(study, half_coded, monkeypatch):
    fit = training._fit

    def overtaken(*arguments):
        monkeypatch.setattr(training, "_fit", fit)
        train(study)
        return fit(*arguments)

    monkeypatch.setattr(training, "_fit", overtaken)
    assert train(study) == Run.objects.get()


def test_old_runs_go_unless_a_round_or_an_acceptance_rests_on_them(study, lead, ann, codes, half_coded):
    scores.accept(lead, codes[0].pk, train(study).number)
    for number in range(2, 8):
        train(study, force=True)
        if number == 3:
            cast.open_round([ann], half_coded[:1])
    assert list(Run.objects.values_list("number", flat=True)) == [1, 3, 5, 6, 7]
    assert len(default_storage.listdir(runs.folder_of(study))[1]) == 5


def test_figures_leave_out_hard_segments_and_count_disputes(study, codes, segments, ann, capsys):
    talk.import_labels(study, segments[:120], codes)
    talk.import_labels(study, segments[:4], codes[:1], "second", lambda s, c: [] if talk.true_codes(s, c) else c)
    round = cast.open_round([ann], segments[120:], Purpose.ACTIVE)
    for segment in segments[120:]:
        cast.answer(round, ann, segment, *talk.true_codes(segment, codes))
    run, lines = train(study), evaluation(capsys)
    assert run.coded == 180
    assert [(f["n"], f["disputed"], f["sampling"]) for f in run.figures] == [(116, 4, "unknown"), (120, 0, "unknown")]
    assert [line["auc"] for line in lines.values()] == [figures["auc"]["value"] for figures in run.figures]


def test_one_group_gets_scores_but_no_figures(study, codes):
    segments = talk.sessions(study, count=1)
    talk.import_labels(study, segments, codes)
    assert [figures["reason"] for figures in train(study).figures] == ["one_group"] * 2
    assert None not in scores.Scores(study)[segments[0].pk]


def test_evaluating_from_one_slice_to_another(study, codes, capsys):
    english, german = talk.sessions(study, 4, tool="a"), talk.sessions(study, 2, language="de", prefix="D", tool="b")
    talk.import_labels(study, english + german, codes)
    line = evaluation(capsys, "--train", "tool=a", "--test", "language=German")["plan"]
    assert (line["n"], line["folds"], line["sampling"]) == (60, 1, "random")
    assert line["auc"] > 0.8
    assert evaluation(capsys, "--train", "tool=a", "--test", "language=en")["plan"]["folds"] == 4
    for train_on, message in [("tool=c", "No coded segment"), ("tol=a", "They have: group"), ("session=D0", "too few")]:
        with pytest.raises(CommandError, match=message):
            evaluation(capsys, "--train", train_on, "--test", "session=D0")


def test_predictions_are_fixed_when_accepted_and_only_fill_what_nobody_coded(study, lead, codes, half_coded):
    def predictions():
        found, labels = scores.Scores(study), Labels(study)
        return [found.predictions(segment.pk, labels[segment.pk]) for segment in half_coded]

    scores.accept(lead, codes[0].pk, train(study).number)
    before = predictions()
    assert before[::2] == [[None, None]] * 90
    assert (
        np.mean([p == [int("next will" in s.text), None] for p, s in zip(before, half_coded, strict=True)][1::2]) > 0.9
    )
    assert Labels(study)[half_coded[1].pk][0].value is None
    talk.import_labels(study, talk.sessions(study, prefix="T"), codes, choose=lambda segment, codes: codes)
    train(study)
    assert predictions() == before
    editing.change_code(Code.objects.get(name="plan"), new_meaning=True)
    assert predictions() == [[None, None]] * 180
    assert scores.Scores(study)[half_coded[0].pk][0] is None


def test_detectors_see_the_log_but_not_what_the_study_hides(study):
    hint = {"action": "help", "outcome": "hint", "feedback": "Divide by the mass", "problem": "Moles"}
    done = [(1, "a", hint), (9, "b", {"action": "enter", "outcome": "incorrect", "problem": "Moles"})]
    building.session(study, [(3, "P", "divide by the mass")], done, attributes={"condition": "treated"})
    (item,) = load_corpus(study).items
    assert (item.hint, item.problem, item.log_gap) == ("Divide by the mass", "Moles", 8)
    assert "after outcome=incorrect" in item.log
    assert "treated" not in repr(item)
    study.hide_outcomes, study.shown_attributes = True, ["condition"]
    (item,) = load_corpus(study).items
    assert "incorrect" not in repr(item)
    assert item.facts == ("condition=treated",)
