"""For a monitor or a container's health check. It tells nothing about any study."""

from django.db import DatabaseError
from django.http import HttpResponse, JsonResponse
from django.urls import path

from annotator.jobs.models import Queue
from annotator.jobs.queueing import worker_is_up
from annotator.web.access import Request, public


@public
def health(request: Request) -> HttpResponse:
    """Coding goes on without a worker, so only the database decides the status."""
    try:
        return JsonResponse({"database": True, "workers": {queue: worker_is_up(queue) for queue in Queue.values}})
    except DatabaseError:
        return JsonResponse({"database": False}, status=503)


urlpatterns = [path("health/", health, name="health")]
