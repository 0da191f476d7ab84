import numpy as np
import pytest

from modeling import encoder

pytestmark = pytest.mark.any_database


@pytest.fixture(scope="module")
def real():
    return encoder.load_encoder(encoder.DEFAULT_ENCODER, encoder.revision(encoder.DEFAULT_ENCODER))


def cosine(a, b):
    return (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


def test_stopping_early_gives_the_whole_models_middle_layers(real):
    import torch

    texts = ["Okay.", "Jetzt teile ich durch die molare Masse, glaube ich.", "", "no wait, that is wrong"]
    whole = encoder.load_model(encoder.DEFAULT_ENCODER)
    for text, found in zip(texts, real.encode(texts), strict=True):
        with torch.inference_mode():
            tokens = whole.tokenizer(text, return_tensors="pt").to(whole.device)
            states = whole[0].auto_model(**tokens, output_hidden_states=True).hidden_states
        assert len(states) == 13
        assert cosine(found, np.array([states[n][0].mean(0).cpu().numpy() for n in (5, 9)])).min() > 0.999


def test_the_end_of_a_long_text_counts(real):
    start = "I am reading the problem. " * 40
    ending = "Das war leider völlig falsch, so ein Ärger! " * 30
    both, only_start, only_end = real.encode([start + ending, start, ending])[:, 1]
    assert cosine(both, only_end) > cosine(only_start, only_end) + 0.1


def test_a_folders_revision_follows_its_files(tmp_path):
    (tmp_path / "modules.json").write_text("[]")
    before = encoder.revision(str(tmp_path))
    assert before == encoder.revision(str(tmp_path))
    (tmp_path / "model.safetensors").write_text("new weights")
    assert before != encoder.revision(str(tmp_path))
