"""Text to vectors, from the middle layers of a sentence-transformers model. torch is imported on first use."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Shares of the model's depth. The middle keeps what an utterance does, the deeper layer more of what it means,
# and the layers above add nothing that pays for their time.
DEPTHS = (5 / 12, 9 / 12)
TOKENS_PER_BATCH = 1024
MARKERS = ("modules.json", "config.json")
# Where to part a long text, the best first: after a sentence, at a space, anywhere.
_SEAMS = (re.compile(r"(?<=[.!?\n])\s|(?<=[。！？])"), re.compile(r"\s"), re.compile(""))

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


def is_model_folder(name: str) -> bool:
    return any((Path(name).expanduser() / marker).is_file() for marker in MARKERS)


def revision(name: str) -> str | None:
    """What identifies the model's weights, without loading them or using the network. None until it is downloaded."""
    from huggingface_hub import try_to_load_from_cache

    folder = Path(name).expanduser()
    if is_model_folder(name):
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        listing = [(str(path.relative_to(folder)), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        return hashlib.sha256(repr(listing).encode()).hexdigest()[:40]
    for repository in [name] if "/" in name else [f"sentence-transformers/{name}", name]:
        for marker in MARKERS:
            found = try_to_load_from_cache(repository, marker)
            if isinstance(found, str):
                return Path(found).parent.name
    return None


def load_model(name: str) -> Any:
    """The stock model. The network is used only while it is missing from this machine."""
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    source = str(Path(name).expanduser()) if is_model_folder(name) else name
    try:
        return SentenceTransformer(source, local_files_only=True)
    except (OSError, ValueError):
        return SentenceTransformer(source)


def encode_whole(model: Any, texts: Sequence[str]) -> np.ndarray:
    """A sentence-transformers model's embeddings, of unit length.

    Its own `encode` drops whatever lies past its limit. Here such a text is parted until each piece fits, and the
    pieces' embeddings are averaged by their number of tokens.
    """
    if getattr(model[0], "auto_model", None) is None:  # static embeddings have no limit
        return model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
    pieces = [(row, *piece) for row, text in enumerate(texts) for piece in _fitting(model, text)]
    rows, parts, lengths = zip(*pieces, strict=True)
    vectors = model.encode(list(parts), batch_size=16, show_progress_bar=False)
    sums = np.zeros((len(texts), vectors.shape[1]))
    np.add.at(sums, np.array(rows), vectors * np.array(lengths)[:, None])
    return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)


def _fitting(model: Any, text: str) -> list[tuple[str, int]]:
    length = len(model.tokenizer(text, verbose=False)["input_ids"])
    if length <= model.max_seq_length or len(text) < 4:
        return [(text, length)]
    middle = len(text) // 2
    found = (match for seam in _SEAMS if (match := list(seam.finditer(text, middle // 2, middle + middle // 2))))
    at = min((match.start() for match in next(found)), key=lambda start: abs(start - middle))
    return [piece for half in (text[:at], text[at:]) if half.strip() for piece in _fitting(model, half.strip())]


class Encoder:
    """A model cut off after the last layer that the detectors read."""

    def __init__(self, name: str) -> None:
        import torch

        self.model = load_model(name).eval()
        self.network: Any = getattr(self.model[0], "auto_model", None)
        if self.network is None:
            return
        depth = self.network.config.num_hidden_layers
        self.layers = [max(1, round(depth * share)) for share in DEPTHS]
        for module in list(self.network.modules()):
            if isinstance(module, torch.nn.ModuleList) and len(module) == depth:
                del module[self.layers[-1] :]
                self.network.config.num_hidden_layers = self.layers[-1]
                break
        self.network.to(torch.bfloat16 if _has_bfloat16() else torch.float32)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Mean token vectors, shape (texts, 2, width). A text past the model's limit is read in windows."""
        if self.network is None:  # static embeddings have neither layers nor a limit
            return np.stack([self.model.encode(list(texts), show_progress_bar=False)] * len(DEPTHS), axis=1)
        windows, owners = self._windows(texts)
        lengths = np.array([len(window) for window in windows])
        sums = np.zeros((len(texts), len(self.layers), self.network.config.hidden_size), np.float32)
        for batch in _batches(lengths):
            np.add.at(sums, owners[batch], self._token_sums([windows[index] for index in batch]))
        return sums / np.bincount(owners, lengths).astype(np.float32)[:, None, None]

    def _windows(self, texts: Sequence[str]) -> tuple[list[list[int]], np.ndarray]:
        tokens = self.model.tokenizer(
            list(texts), truncation=True, max_length=self.model.max_seq_length, return_overflowing_tokens=True
        )
        return tokens["input_ids"], np.array(tokens["overflow_to_sample_mapping"])

    def _token_sums(self, windows: list[list[int]]) -> np.ndarray:
        import torch
        from torch.nn.utils.rnn import pad_sequence

        rows = [torch.tensor(window, device=self.model.device) for window in windows]
        ids = pad_sequence(rows, batch_first=True, padding_value=self.model.tokenizer.pad_token_id or 0)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        with torch.inference_mode():
            states = self.network(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
            sums = [(states[layer].float() * mask[:, :, None]).sum(1) for layer in self.layers]
            return torch.stack(sums, 1).cpu().numpy()


@lru_cache(maxsize=1)
def load_encoder(name: str, weights: str | None = None) -> Encoder:
    """The encoder, kept between jobs. Pass its revision as `weights`, so that a changed folder is read again."""
    return Encoder(name)


def _batches(lengths: np.ndarray) -> Iterator[list[int]]:
    """Windows of nearly equal token count, so that almost no time goes into padding."""
    batch: list[int] = []
    for index in np.argsort(lengths, kind="stable"):
        if batch and (len(batch) + 1) * lengths[index] > TOKENS_PER_BATCH:
            yield batch
            batch = []
        batch.append(int(index))
    yield batch


def _has_bfloat16() -> bool:
    """Emulated bfloat16 is slower than float32, so only native instructions count."""
    import torch

    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("amx_bf16") or capabilities.get("avx512_bf16"))
