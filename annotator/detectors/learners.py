"""The default detector, the published recipes and a baseline, each with what it reads of a study."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.utils.translation import gettext as _

from annotator.corpus import timeline
from annotator.corpus.models import Segment
from annotator.detectors.material import Material
from annotator.detectors.vectors import Embedder, encoder_name
from annotator.jobs.progress import Progress, part
from modeling import recipes
from modeling.encoder import DEFAULT_ENCODER
from modeling.features import Features
from modeling.folds import Split
from modeling.inputs import INPUTS, Inputs, action_counts, neighbours
from modeling.training import FOLDS, Learner, Outcome, default_learner, trainable

DEFAULT, THINK_ALOUD, COLLABORATION, BAG_OF_WORDS = "default", "think-aloud", "collaboration", "bag-of-words"
RECIPES = (THINK_ALOUD, COLLABORATION, BAG_OF_WORDS)
COLLABORATION_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Method:
    model: str = DEFAULT
    inputs: str = "text"  # of the collaboration recipe
    encoder: str = ""  # blank: the study's, but the collaboration recipe's own while the study keeps the default

    @property
    def folds(self) -> int:
        return recipes.NESTED_FOLDS if self.model == COLLABORATION else FOLDS


class Learners:
    """Trains and tests among `rows`. Call `prepare` for a method before `hold_out`."""

    def __init__(self, material: Material, rows: np.ndarray, seed: int) -> None:
        self.material, self.rows, self.seed = material, rows, seed
        self.texts = [item.text for item in material.corpus.items]
        self.sessions = np.array([item.session for item in material.corpus.items])
        self.embedders: dict[Method, Embedder] = {}
        self._features: dict[Embedder, Features] = {}
        self._vectors: dict[Embedder, np.ndarray] = {}

    def prepare(self, method: Method, progress: Progress) -> None:
        """Embed what the method reads."""
        reach = INPUTS[method.inputs][0]
        if method.model == BAG_OF_WORDS or reach is None:
            return
        chosen = encoder_name(self.material.study)
        usual = COLLABORATION_ENCODER if (method.model, chosen) == (COLLABORATION, DEFAULT_ENCODER) else chosen
        embedder = self.embedders[method] = Embedder.of(self.material.study, progress, method.encoder or usual)
        if method.model == DEFAULT:
            self._features[embedder] = self.material.features(embedder, progress)[0]
        else:
            read = np.setdiff1d(neighbours(self.rows, self.sessions, reach), [-1])
            found = embedder.sentences([self.texts[row] for row in read], progress)
            self._vectors.setdefault(embedder, np.zeros((len(self.texts), found.shape[1]), np.float32))[read] = found

    def lacks_log(self, method: Method, rows: np.ndarray) -> bool:
        return INPUTS[method.inputs][1] and not self.logged[rows].any()

    def hold_out(self, method: Method, designs: Sequence[Sequence[Split]], progress: Progress) -> list[Outcome]:
        """An outcome for each list of splits. Splits with the same training rows share one training."""
        labels, step = self.material.labels, _("Training and testing")
        outcomes = [Outcome.empty(labels.shape) for _splits in designs]
        trainings: dict[bytes, list[tuple[Outcome, int, np.ndarray, np.ndarray]]] = defaultdict(list)
        for outcome, splits in zip(outcomes, designs, strict=True):
            for fold, (train, test) in enumerate(splits):
                trainings[train.tobytes()].append((outcome, fold, train, test))
        for number, uses in enumerate(trainings.values()):
            within = part(progress, number / len(trainings), (number + 1) / len(trainings))
            within(0, step)
            train, tested = uses[0][2], np.unique(np.concatenate([use[3] for use in uses]))
            scores, predicted = np.zeros((len(tested), labels.shape[1])), np.zeros((len(tested), labels.shape[1]), bool)
            if trainable(labels[train]).any():
                scores, predicted = self._learner(method, within)(train, tested)
            for outcome, fold, _train, test in uses:
                places = np.searchsorted(tested, test)
                outcome.scores[test], outcome.predicted[test] = scores[places], predicted[places]
                outcome.folds[test] = fold
        for outcome, splits in zip(outcomes, designs, strict=True):
            outcome.scores[:, _untaught(labels, splits)] = np.nan
        return outcomes

    def _learner(self, method: Method, progress: Progress) -> Learner:
        material, embedder = self.material, self.embedders.get(method)
        if method.model == BAG_OF_WORDS:
            return recipes.bag_of_words(self.texts, material.labels, progress)
        if embedder and method.model == DEFAULT:
            features = self._features[embedder]
            return default_learner(features, material.labels, material.groups, material.scales, self.seed)
        vectors = self._vectors[embedder] if embedder else np.empty(0)
        if method.model == THINK_ALOUD:
            return recipes.think_aloud(vectors, material.labels, self.seed, progress)
        inputs = Inputs(method.inputs, self.sessions, vectors, action_counts(self.actions), self.logged)
        return recipes.collaboration(inputs, material.labels, material.groups, self.seed, progress)

    @cached_property
    def logged(self) -> np.ndarray:
        return np.array([bool(done) for done in self.actions])

    @cached_property
    def actions(self) -> list[list[str]]:
        """Per segment, its own run of actions. One without takes the two before it, the one after, and any between."""
        study, corpus = self.material.study, self.material.corpus
        logs = timeline.actions_by_session(study, corpus.sessions.values())
        places = {action.id: place for log in logs.values() for place, action in enumerate(log)}
        columns = ("id", "session_id", "event_ids", "event_before_id", "event_after_id")
        segments = Segment.objects.live(study).values_list(*columns) if logs else []
        found = {}
        for id, session, own, before, after in segments:
            log = logs.get(session, [])
            if own:
                found[id] = [log[places[event]] for event in own if event in places]
            elif before in places or after in places:
                found[id] = log[max(places.get(before or 0, 0) - 1, 0) : places.get(after or 0, len(log)) + 1]
        return [
            [f"{action.category or action.action} {action.outcome}".strip() for action in found.get(id, ())]
            for id in corpus.ids.tolist()
        ]


def _untaught(labels: np.ndarray, splits: Sequence[Split]) -> np.ndarray:
    """The codes that were learnt in no split that can test them. Their constant scores would pass for an AUC of .5."""
    taught, testable = (np.array([trainable(labels[split[side]]) for split in splits]) for side in (0, 1))
    return ~np.where(testable.any(0), (taught & testable).any(0), taught.any(0))
