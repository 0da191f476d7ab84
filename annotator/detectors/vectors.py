"""A study's encoder, and the cache that has each text embedded once per encoder and installation."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import numpy as np
from django.utils.translation import gettext as _

from annotator import bulk
from annotator.detectors.models import Setup, Vector
from annotator.errors import Refusal
from annotator.jobs.progress import Progress, silent
from annotator.jobs.queueing import request_retraining
from annotator.outside import client, consent
from annotator.outside.endpoint import Endpoint
from annotator.studies.models import Study
from modeling import encoder

CHUNK = 512  # texts embedded between two writes; a killed job loses no more than this
HUB_NAME = re.compile(r"(\w+([.-]\w+)*/)?\w+([.-]\w+)*", re.ASCII)
OUTSIDE = "outside:"  # before the name of a model on the outside server
Encode = Callable[[list[str]], np.ndarray]
T = TypeVar("T")


def encoder_name(study: Study) -> str:
    return Setup.objects.filter(study=study).values_list("encoder", flat=True).first() or encoder.DEFAULT_ENCODER


def choose_encoder(study: Study, name: str) -> None:
    """Takes effect with the next run. The earlier scores stand until that succeeds."""
    name = name.strip() or encoder.DEFAULT_ENCODER
    if name.startswith(OUTSIDE):
        consent.required(study)
    elif not (encoder.is_model_folder(name) or (HUB_NAME.fullmatch(name) and len(name) < 97)):
        message = _("“%(name)s” is neither a model's name nor a folder on the server that holds a model.")
        raise Refusal(message % {"name": name})
    Setup.objects.update_or_create(study=study, defaults={"encoder": name})
    request_retraining(study.pk)


@dataclass(frozen=True)
class Embedder:
    name: str
    revision: str

    @classmethod
    def of(cls, study: Study, progress: Progress = silent, name: str = "") -> "Embedder":
        """For this study's texts: its own encoder, or the one named."""
        name = name or encoder_name(study)
        if name.startswith(OUTSIDE):
            return OutsideEmbedder(name, _revision_at(consent.required(study)), study)
        return cls.named(name, progress)

    @classmethod
    def named(cls, name: str, progress: Progress = silent) -> "Embedder":
        """A model on this machine, which is downloaded if need be."""
        if not encoder.revision(name):
            progress(0, _("Downloading the encoder"))
            _loading(name, lambda: encoder.load_model(name))
        return cls(name, encoder.revision(name) or "")

    def layers(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """What the default detector reads: (texts, 2, width)."""

        def encode(some: list[str]) -> np.ndarray:
            return _loading(self.name, lambda: encoder.load_encoder(self.name, self.revision)).encode(some)

        return self._cached(f"layers {encoder.DEPTHS}", texts, encode, progress).reshape(len(texts), 2, -1)

    def sentences(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """The model's own final embedding, as the published recipes use it, but with no text cut short."""
        model = cache(lambda: _loading(self.name, lambda: encoder.load_model(self.name)))
        vectors = self._cached("sentence", texts, lambda some: encoder.encode_whole(model(), some), progress)
        return vectors.astype(np.float32)

    def _cached(
        self, kind: str, texts: Sequence[str], encode: Encode, progress: Progress, chunk: int = CHUNK
    ) -> np.ndarray:
        prefix = f"{self.name}\n{self.revision}\n{kind}\n"
        keys = {text: hashlib.blake2b(f"{prefix}{text}".encode(), digest_size=16).hexdigest() for text in set(texts)}
        found: dict[str, bytes | memoryview] = {}
        for some in bulk.batches(sorted(keys.values()), 900):
            found.update(Vector.objects.filter(key__in=some).values_list("key", "values"))
        missing = sorted((text for text, key in keys.items() if key not in found), key=lambda text: (len(text), text))
        done, total = 0, sum(len(text) + 1 for text in missing)
        for some in bulk.batches(missing, chunk):
            progress(done / total, _("Reading new text"))
            vectors = encode(some).astype(np.float16)
            fresh = {keys[text]: vector.tobytes() for text, vector in zip(some, vectors, strict=True)}
            Vector.objects.bulk_create([Vector(key, values) for key, values in fresh.items()], ignore_conflicts=True)
            found |= fresh
            done += sum(len(text) + 1 for text in some)
        return np.frombuffer(b"".join(found[keys[text]] for text in texts), np.float16).reshape(len(texts), -1)


@dataclass(frozen=True)
class OutsideEmbedder(Embedder):
    """Each request's vectors are stored before the next is sent, so a failure never costs them twice."""

    study: Study

    def layers(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """The server gives its last layer only."""
        return np.stack([self.sentences(texts, progress).astype(np.float16)] * 2, axis=1)

    def sentences(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        cut = [client.windows(text) for text in texts]
        windows = [window for some in cut for window in some]
        vectors = self._cached("window", windows, self._request, progress, client.WINDOWS_PER_REQUEST)
        weighted = vectors * np.array([[len(window)] for window in windows], np.float32)
        sums = np.add.reduceat(weighted, np.cumsum([0, *map(len, cut[:-1])]))
        return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)

    def _request(self, windows: list[str]) -> np.ndarray:
        endpoint = consent.required(self.study)  # anew each time, so that switching off stops a running job
        if _revision_at(endpoint) != self.revision:
            raise Refusal(_("The outside server was changed during this job. Start it again."))
        return client.embed(endpoint, self.name.removeprefix(OUTSIDE).strip(), windows)


def _revision_at(endpoint: Endpoint) -> str:
    return hashlib.blake2b(endpoint.url.encode(), digest_size=20).hexdigest()


def _loading(name: str, load: Callable[[], T]) -> T:
    try:
        return load()
    except Exception as error:  # the hub, the network and the model formats each raise their own kinds
        message = _(
            "The encoder “%(name)s” could not be loaded (%(kind)s). Check its name. It is downloaded once, which "
            "needs the internet; on a machine without, choose a folder that holds the model."
        )
        raise Refusal(message % {"name": name, "kind": type(error).__name__}) from error
