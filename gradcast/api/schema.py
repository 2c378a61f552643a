import mimetypes
from typing import Any

from drf_spectacular.authentication import TokenScheme
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# Python knows the type only where the system has a table of them, which a slim image has not.
mimetypes.add_type(XLSX, ".xlsx")
A_WORKBOOK = {(200, XLSX): OpenApiTypes.BINARY}
A_SHEET = A_WORKBOOK | {(200, "text/csv"): OpenApiTypes.BINARY}
_ERRORS = {
    "4XX": "The call is invalid, not allowed or refused.",
    "503": "The database cannot be used for now.",
}


class ErrorDetailSerializer(serializers.Serializer):
    code = serializers.CharField()
    message = serializers.CharField()

    def get_fields(self) -> dict[str, Any]:
        # `fields` cannot be declared in the class body: serializers use that name themselves.
        messages = serializers.ListField(child=serializers.CharField())
        return super().get_fields() | {"fields": serializers.DictField(child=messages)}


class ErrorSerializer(serializers.Serializer):
    error = ErrorDetailSerializer()


class SchemaWithErrors(AutoSchema):
    """Adds the one error shape to every operation."""

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            error = self.resolve_serializer(ErrorSerializer, "response")
            content = {"application/json": {"schema": error.ref}}
            for status, description in _ERRORS.items():
                operation["responses"][status] = {"description": description, "content": content}
        return operation


class HashedTokenScheme(TokenScheme):
    target_class = "gradcast.accounts.access.TokenAuthentication"
    priority = 1
