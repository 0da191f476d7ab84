import io
import shutil
import subprocess
import wave

import av
import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator.corpus import recordings
from annotator.corpus.models import Recording
from annotator.errors import Refusal
from annotator.jobs import running
from annotator.jobs.models import Job
from modeling import speech
from tests import cast
from tests.corpus import building

RATE = speech.RATE


def wav(sound):
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        writer.writeframes(sound.astype(np.int16).tobytes())
    return file.getvalue()


def tone(seconds):
    return 8000 * np.sin(np.arange(int(seconds * RATE)) / 5)


@pytest.fixture(autouse=True)
def _own_folder(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path


@pytest.fixture
def session(study):
    return building.session(study, [(1, "A", "one")])


def test_ranges_give_the_right_bytes(study, session, lead, client_of):
    data, client = wav(tone(1)), client_of(lead)
    client.post(reverse("attach-recording", args=[study.pk, session.pk]), {"file": SimpleUploadedFile("P01.WAV", data)})
    address = reverse("recording", args=[study.pk, session.pk])
    for asked, expected in {"10-19": data[10:20], "100-": data[100:], "-7": data[-7:], "0-999999": data}.items():
        reply = client.get(address, headers={"Range": f"bytes={asked}"})
        assert (reply.status_code, reply["Content-Type"], reply.content) == (206, "audio/wav", expected)
    assert reply["Content-Range"] == f"bytes 0-{len(data) - 1}/{len(data)}"
    assert client.get(address, headers={"Range": "bytes=999999-"}).status_code == 416
    assert client.get(address).getvalue() == data


def test_a_coder_hears_only_sessions_that_they_code(study, session, ann, bob, client_of):
    recordings.attach(session, io.BytesIO(wav(tone(1))), "a.wav")
    cast.codes(study, "plan")
    cast.open_round([ann], building.live(session))
    address = reverse("recording", args=[study.pk, session.pk])
    assert [client_of(who).get(address, headers={"Range": "bytes=0-"}).status_code for who in (ann, bob)] == [206, 404]


def test_a_bad_file_leaves_the_recording_and_a_good_one_replaces_it(
    session, tmp_path, django_capture_on_commit_callbacks
):
    recordings.attach(session, io.BytesIO(wav(tone(1))), "a.wav")
    for name, data in {"b.wav": b"", "b.mp3": b"no sound here", "b.mp4": wav(tone(1))[:30], "b.txt": b"text"}.items():
        with pytest.raises(Refusal, match=name):
            recordings.attach(session, io.BytesIO(data), name)
    with django_capture_on_commit_callbacks(execute=True):
        recordings.attach(session, io.BytesIO(wav(tone(2))), "c.wav")
    assert Recording.objects.get().duration == 2 and len(list(tmp_path.glob("recordings/*"))) == 1


def test_sound_that_starts_late_in_a_video_keeps_its_time():
    with av.open(file := io.BytesIO(), "w", format="matroska") as video:
        picture, sound = video.add_stream("ffv1", 1, width=16, height=16), video.add_stream("flac", RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(tone(1).astype(np.int16)[None], "s16", "mono")
        frame.rate, frame.pts = RATE, 3 * RATE
        video.mux(
            [
                *picture.encode(av.VideoFrame(16, 16, "yuv420p")),
                *picture.encode(),
                *sound.encode(frame),
                *sound.encode(),
            ]
        )
    file.seek(0)
    [(first, _last)] = speech.stretches(speech.samples(file))
    assert first / speech.FRAMES == pytest.approx(3, abs=0.05)


def test_long_sound_is_divided_without_loss_and_silence_is_left_out():
    found = list(speech.stretches(np.concatenate([np.zeros(10 * RATE), tone(70)]).astype(np.int16)))
    assert [frame for first, last in found for frame in range(first, last)] == list(range(500, 4000))
    assert max(last - first for first, last in found) + 2 * speech.PADDING <= 30 * speech.FRAMES
    assert not list(speech.stretches(np.zeros(RATE, np.int16)))


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng makes the speech")
@pytest.mark.any_database
def test_whisper_transcribes_speech_with_its_times(study, lead, client_of):
    sound = np.zeros(45 * RATE)
    for start, words in {3: "Oh no, that is wrong.", 36: "Now I can move on to the next problem."}.items():
        spoken = subprocess.check_output(["espeak-ng", "-v", "en-us", "-s", "140", "--stdout", words])
        samples = speech.samples(io.BytesIO(spoken))
        sound[start * RATE : start * RATE + len(samples)] = samples
    session = building.session(study, [], [(20, "e1")])
    recordings.attach(session, io.BytesIO(wav(sound)), "a.wav")
    form = {"session": session.pk, "language": "English", "model": "openai/whisper-tiny"}
    for _click in range(2):
        client_of(lead).post(reverse("transcribe", args=[study.pk]), form)
    running.run(Job.objects.get().pk)
    assert Job.objects.get(queue="work").error == ""
    first, second = building.live(session)
    assert "wrong" in first.text and "next problem" in second.text
    assert (first.start, second.start) == pytest.approx((3, 36), abs=0.3)
    assert first.event_after == second.event_before == session.events.get()
    assert (Recording.objects.get().transcribed_by, first.session.language) == ("openai/whisper-tiny", "en")
