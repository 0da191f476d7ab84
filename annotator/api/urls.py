"""The API's addresses, and its reference."""

from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from annotator.api import data, rounds, studies
from annotator.web.access import stating

IN_A_STUDY = [
    path("codebook/", studies.Codebook.as_view(), name="api-codebook"),
    path("members/", studies.Members.as_view(), name="api-members"),
    path("imports/", data.Imports.as_view(), name="api-imports"),
    path("segments/", data.Segments.as_view(), name="api-segments"),
    path("rounds/", rounds.Rounds.as_view(), name="api-rounds"),
    path("rounds/<int:round>/answers/", rounds.Answers.as_view(), name="api-answers"),
    path("rounds/<int:round>/finish/", rounds.Finish.as_view(), name="api-finish"),
    path("rounds/<int:round>/close/", rounds.Close.as_view(), name="api-close"),
    path("rounds/<int:round>/agreement/", rounds.Agreement.as_view(), name="api-agreement"),
    path("training/", studies.Training.as_view(), name="api-training"),
    path("jobs/<int:job>/", studies.JobState.as_view(), name="api-job"),
    path("export/", data.Export.as_view(), name="api-export"),
]
reference = SpectacularSwaggerSplitView.as_view(url_name="api-schema", template_name="api/reference.html")

urlpatterns = [
    path("", stating("signed in", reference), name="api-docs"),
    path("schema/", stating("signed in", SpectacularJSONAPIView.as_view()), name="api-schema"),
    path("v1/studies/", studies.Studies.as_view(), name="api-studies"),
    path("v1/studies/<int:study>/", include(IN_A_STUDY)),
]
