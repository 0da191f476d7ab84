"""Tokens, parsing and paging. Django REST framework loads this before its views, so it cannot import them."""

from typing import IO, Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions, pagination, parsers
from rest_framework.request import Request

from annotator.studies import tokens
from annotator.studies.models import User

LARGEST_BODY = 2_000_000


class BearerToken(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if (user := tokens.holder(key)) is None:
            raise exceptions.AuthenticationFailed
        return user, None


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Parser(parsers.JSONParser):
    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        request: Request = parser_context["request"]
        if int(request.META.get("CONTENT_LENGTH") or 0) > LARGEST_BODY:
            raise exceptions.ParseError("A JSON body may be at most 2 MB.")
        try:
            return super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise exceptions.ParseError("The JSON is nested too deeply.") from None


class Pages(pagination.PageNumberPagination):
    page_size = 100
    page_size_query_param = "size"
    max_page_size = 1000
