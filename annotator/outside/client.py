"""Chat and embeddings through the OpenAI client library, which also waits out rate limits and retries."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from django.utils.translation import gettext as _

from annotator.errors import Refusal
from annotator.outside.endpoint import Endpoint

if TYPE_CHECKING:
    from openai import OpenAI

RETRIES = 4
PATIENCE = 300  # seconds for one reply; a local model on a laptop is slow
LONGEST_REPLY = 2000  # tokens, a reasoning model's hidden ones included
# No token is shorter than a byte. So a window stays within OpenAI's 8,192 tokens and the 2,048 of common local
# servers, and a request within OpenAI's 2,048 inputs and 300,000 tokens.
WINDOW_BYTES = 2000
WINDOWS_PER_REQUEST = 128


class Declined(Refusal):
    """The server turned down this one request, and may well take the next."""


def chat(endpoint: Endpoint, model: str, instruction: str, text: str) -> str:
    with _refusing():
        reply = _client(endpoint).chat.completions.create(
            model=model,
            messages=[{"role": "system", "content": instruction}, {"role": "user", "content": text}],
            max_completion_tokens=LONGEST_REPLY,
        )
        written = (reply.choices[0].message.content or "").replace("\0", "").strip()
    if not written:
        raise Declined(_("The outside model wrote nothing."))
    return written


def embed(endpoint: Endpoint, model: str, texts: list[str]) -> np.ndarray:
    """One request, for at most WINDOWS_PER_REQUEST windows."""
    with _refusing():
        reply = _client(endpoint).embeddings.create(model=model, input=texts)
        found = {item.index: item.embedding for item in reply.data}
        vectors = np.asarray_chkfinite([found[index] for index in range(len(texts))], np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)


def model_names(endpoint: Endpoint) -> list[str]:
    with _refusing():
        return sorted(model.id for model in _client(endpoint).with_options(max_retries=0, timeout=10).models.list())


def windows(text: str, size: int = WINDOW_BYTES) -> list[str]:
    """Pieces of at most `size` bytes that hold all of the text, cut at a line's or word's end where there is one."""
    pieces, rest = [], text.strip() or "…"  # the API refuses an empty input
    while rest:
        piece = rest[:size].encode()[:size].decode(errors="ignore")
        if len(piece) < len(rest):
            piece = piece.rpartition("\n")[0] or piece.rpartition(" ")[0] or piece
        pieces.append(piece)
        rest = rest[len(piece) :].lstrip()
    return pieces


@lru_cache(maxsize=1)
def _client(endpoint: Endpoint) -> "OpenAI":
    from openai import DefaultHttpxClient, OpenAI

    return OpenAI(
        base_url=endpoint.url,
        api_key=endpoint.key or "none",  # given none at all, the library would take OPENAI_API_KEY
        max_retries=RETRIES,
        timeout=PATIENCE,
        http_client=DefaultHttpxClient(follow_redirects=False),  # text goes to the address that the lead saw
    )


@contextmanager
def _refusing() -> Iterator[None]:
    """The server's own words are dropped: they can quote the key or the text."""
    import openai

    try:
        yield
    except openai.APIConnectionError:
        raise Refusal(_("The outside server did not answer. Check that it is running, and its address.")) from None
    except openai.APIStatusError as error:
        raise _refusal(error.status_code) from None
    except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
        raise Refusal(_("The outside server's reply is not that of an OpenAI-compatible API.")) from None


def _refusal(status: int) -> Refusal:
    if status in (401, 403):
        return Refusal(_("The outside server did not accept the key. The installation's owner can change it."))
    if status == 404:
        return Refusal(_("The outside server does not know this model or address. Most addresses end in /v1."))
    if status == 429:
        return Refusal(_("The outside server's rate limit or quota is used up. Try again later; what is done is kept."))
    if status in (400, 413, 422):
        return Declined(_("The outside server turned the request down. Check that the model is of the right kind."))
    return Refusal(_("The outside server failed with status %(status)s. What is done is kept.") % {"status": status})
