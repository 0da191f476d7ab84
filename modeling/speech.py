"""Reading recordings."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

# Playlist formats would make FFmpeg open other files and addresses.
CONTAINERS = "wav,mp3,mov,aac,flac,ogg,matroska"


class Unreadable(Exception):
    """The file is damaged, of another kind, or has no sound."""


@contextmanager
def opened(file: IO[bytes]) -> Iterator[Any]:
    import av

    try:
        with av.open(file, "r", container_options={"format_whitelist": CONTAINERS}, metadata_errors="ignore") as media:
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
