"""Each module lists its own addresses."""

from django.urls import include, path

IN_A_STUDY = [
    "overview",
    "jobs",
    "imports",
    "data",
    "sessions",
    "sync",
    "segmenting",
    "recordings",
    "team",
    "codebook",
    "codebook_editor",
    "rounds",
    "agreement",
    "segments",
    "discussion",
    "export",
    "privacy",
    "desk",
    "detectors",
    "analyses",
    "summaries",
    "screening",
    "findings",
]

urlpatterns = [
    path("", include("annotator.web.home")),
    path("", include("annotator.web.health")),
    path("", include("annotator.web.accounts")),
    path("api/", include("annotator.api.urls")),
    path("", include("annotator.web.own_account")),
    path("", include("annotator.web.outside")),
    path("", include("annotator.web.desk_saving")),
    *(path("studies/<int:study>/", include(f"annotator.web.{module}")) for module in IN_A_STUDY),
]
