"""What every endpoint shares: the permission rule, and refusals as replies."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from django.http import HttpResponseBase
from rest_framework import exceptions, serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.errors import Refusal
from annotator.jobs.models import Job
from annotator.studies import audit
from annotator.studies.access import Roles, membership
from annotator.studies.models import Member


def handle_error(error: Exception, context: dict[str, Any]) -> Response | None:
    return exception_handler(exceptions.ParseError(str(error)) if isinstance(error, Refusal) else error, context)


def valid(serializer: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    checked = serializer(data=data)
    checked.is_valid(raise_exception=True)
    return dict(checked.validated_data)


def key(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**31 - 1, **options)


class Endpoint(GenericAPIView):
    access: object = None  # who may use it, as for the pages

    @classmethod
    def as_view(cls, **options: Any) -> Callable[..., HttpResponseBase]:
        view = super().as_view(**options)
        view.access = cls.access
        return view


class StudyEndpoint(Endpoint):
    access: Roles
    member: Member

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with ExitStack() as self._during:
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.member = membership(request.user, kwargs["study"], self.access)
        self._during.enter_context(audit.acting(self.member))


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["id", "title", "state", "share", "step", "error"]
