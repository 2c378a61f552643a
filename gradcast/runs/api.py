from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from gradcast.accounts.access import IsAdmin, account_of
from gradcast.runs import queue
from gradcast.runs.models import Run


class RunSerializer(serializers.ModelSerializer):
    owner = serializers.CharField(source="owner.username", read_only=True, allow_null=True)

    class Meta:
        model = Run
        fields = read_only_fields = [
            *("id", "title", "state", "progress", "step", "result", "error", "attempts"),
            *("owner", "created_at", "started_at", "ended_at", "pieces_by_others"),
        ]


def accepted(request: Request, run: Run) -> Response:
    """The answer to a call that starts a run."""
    headers = {"Location": reverse("api:run-detail", args=[run.pk], request=request)}
    return Response(RunSerializer(run).data, status.HTTP_202_ACCEPTED, headers=headers)


class RunViewSet(viewsets.ReadOnlyModelViewSet):
    """Background work, newest first."""

    queryset = Run.objects.none()
    permission_classes = [IsAdmin]
    serializer_class = RunSerializer
    filterset_fields = ["state"]

    def get_queryset(self) -> QuerySet[Run]:
        return Run.objects.visible_to(account_of(self.request)).select_related("owner")

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop a waiting or running run. It then changes nothing."""
        run = self.get_object()
        queue.cancel(run)
        return Response(RunSerializer(run).data)
