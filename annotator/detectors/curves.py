"""Learning curves. They cost several trainings, so they are drawn apart from retraining and less often."""

from dataclasses import asdict

from django.utils import timezone, translation
from django.utils.translation import gettext as _

from annotator.coding.models import Round
from annotator.detectors import runs
from annotator.detectors.evaluation import SEED, Sample, several_groups
from annotator.detectors.material import Material
from annotator.detectors.models import Curve, Run
from annotator.detectors.vectors import Embedder
from annotator.jobs.models import Job
from annotator.jobs.progress import Progress, part
from modeling.evaluation import learning_curve
from modeling.training import coded_rows, default_learner, grouped_splits

LEAST_CODED = 40
GROWTH = 0.1  # a curve is drawn again once the number of coded segments has changed by this share


def request_curve(run: Run) -> None:
    if run.coded < LEAST_CODED or all(figures["reason"] for figures in run.figures):
        return
    curve = Curve.objects.filter(study=run.study).last()
    alike = curve and (curve.encoder, curve.codes) == (run.encoder, run.codes)
    if not (curve and alike and abs(run.coded - curve.coded) < GROWTH * curve.coded):
        job = Job(study=run.study, task=runs.DRAW_CURVE, language=translation.get_language() or "en", collapses=True)
        Job.objects.bulk_create([job], ignore_conflicts=True)


def draw_curve(job: Job, progress: Progress) -> None:
    study, material = job.study, Material(job.study)
    created, coded = timezone.now(), coded_rows(material.labels)
    if not several_groups(material, coded):
        return
    embedder, step = Embedder.of(study), _("Drawing learning curves")
    features = material.features(embedder, part(progress, 0, 0.2))[0]
    curve = learning_curve(
        default_learner(features, material.labels, material.groups, material.scales, SEED),
        material.labels,
        Sample(material).weights,
        grouped_splits(coded, material.groups, SEED),
        SEED,
        lambda done, total: progress(0.2 + 0.8 * done / total, step),
    )
    codes = [runs.identity(code) for code in material.book.codes]
    points = [[asdict(found[column]) | {"size": size} for size, found in curve] for column in range(len(codes))]
    Curve.objects.create(
        study=study, created=created, encoder=embedder.name, codes=codes, coded=len(coded), points=points
    )
    if not Round.objects.filter(study=study, state=Round.State.OPEN).exists():  # else a blind lead needs an older one
        Curve.objects.filter(study=study, created__lt=created).delete()
