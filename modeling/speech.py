"""Reading recordings, and turning their speech into timed text with Whisper."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Playlist formats would make FFmpeg open other files and addresses.
CONTAINERS = "wav,mp3,mov,aac,flac,ogg,matroska"
RATE = 16_000
FRAMES = 50  # per second; loudness is measured by the frame
FRAME = RATE // FRAMES
PAUSE, WINDOW, PADDING, SHORTEST = 60, 29 * FRAMES, 10, 6  # in frames

Samples = NDArray[np.int16]


class Heard(NamedTuple):
    start: float
    end: float
    text: str


class UnknownLanguage(Exception):
    """The model was not trained on this language."""


class Unreadable(Exception):
    """The file is damaged, of another kind, or has no sound."""


@contextmanager
def opened(file: IO[bytes]) -> Iterator[Any]:
    import av

    try:
        with av.open(file, "r", container_options={"format_whitelist": CONTAINERS}) as media:
            if not media.streams.audio:
                raise Unreadable
            yield media
    except (av.FFmpegError, OSError) as error:
        raise Unreadable from error


def duration(file: IO[bytes]) -> float | None:
    with opened(file) as media:
        if next(media.decode(audio=0), None) is None:
            raise Unreadable
        return media.duration and media.duration / 1e6


def samples(file: IO[bytes]) -> Samples:
    """Mono at 16 kHz, on the clock that a player shows: a late start or a gap in the sound track becomes silence."""
    import av

    resampler, sound = av.AudioResampler("s16", "mono", RATE), bytearray()
    with opened(file) as media:
        origin = (media.start_time or 0) / 1e6
        for frame in media.decode(audio=0):
            missing = ((frame.time or 0) - origin) * RATE - len(sound) / 2
            if missing > RATE / 5:
                sound += bytes(2 * int(missing))
            for piece in resampler.resample(frame):
                sound += piece.to_ndarray().tobytes()
    return np.frombuffer(sound, np.int16)


def stretches(sound: Samples) -> Iterator[tuple[int, int]]:
    """First and last frames of sound between pauses, none longer than Whisper's window.

    Whisper stamps speech after a pause with the pause's start, and invents words for silence. An utterance's start
    decides its segment, so the pauses are found here and never reach the model.
    """
    frames = sound[: len(sound) // FRAME * FRAME].reshape(-1, FRAME)
    if not len(frames):
        return
    loudness = np.concatenate([frames[at : at + WINDOW].std(axis=1) for at in range(0, len(frames), WINDOW)])
    floor, peak = np.percentile(loudness, [5, 99.9])
    loud = np.flatnonzero(loudness > np.clip(1.5 * floor, peak / 300, peak / 5))
    for run in np.split(loud, np.flatnonzero(np.diff(loud) > PAUSE) + 1):
        if len(run) >= SHORTEST:
            first, last = int(run[0]), int(run[-1]) + 1
            while last - first > WINDOW:
                smooth = np.convolve(loudness[first + WINDOW // 2 : first + WINDOW], np.ones(PADDING), "valid")
                quietest = first + WINDOW // 2 + int(smooth.argmin()) + PADDING // 2
                yield first, quietest
                first = quietest
            yield first, last


class Whisper:
    def __init__(self, name: str) -> None:
        from transformers import WhisperForConditionalGeneration, WhisperProcessor

        self.processor = WhisperProcessor.from_pretrained(name)
        self.model = WhisperForConditionalGeneration.from_pretrained(name, use_safetensors=True, dtype="float32")

    def transcribe(self, sound: Samples, language: str, progress: Callable[[float], None]) -> Iterator[Heard]:
        if f"<|{language}|>" not in self.model.generation_config.lang_to_id:
            raise UnknownLanguage
        found = list(stretches(sound))
        for index, (first, last) in enumerate(found):
            progress(index / len(found))
            begin = max(first - PADDING, found[index - 1][1] if index else 0)
            stop = min(last + PADDING, found[index + 1][0] if index + 1 < len(found) else len(sound))
            for start, end, text in self._window(sound[begin * FRAME : stop * FRAME], language):
                start, end = np.clip([begin / FRAMES + start, begin / FRAMES + end], first / FRAMES, last / FRAMES)
                yield Heard(round(float(start), 2), round(float(end), 2), text)

    def _window(self, sound: Samples, language: str) -> Iterator[Heard]:
        inputs = self.processor(sound / 32768, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True)
        # Whisper's own remedies for repeating itself and for taking noise as speech, at its published settings.
        guards = {"compression_ratio_threshold": 1.35, "logprob_threshold": -1.0, "no_speech_threshold": 0.6}
        result = self.model.generate(
            **inputs,
            **guards,
            temperature=(0.0, 0.2, 0.4),
            language=language,
            task="transcribe",
            return_timestamps=True,
            return_segments=True,
        )
        for part in result["segments"][0]:
            if text := self.processor.decode(part["tokens"], skip_special_tokens=True).strip():
                yield Heard(float(part["start"]), float(part["end"]), text)
