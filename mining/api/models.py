from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import permissions, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from gradcast.accounts.access import IsFullAdmin, IsOffice, account_of
from gradcast.runs.api import RunSerializer, accepted
from mining.api.training import ComparingSerializer, TrainingSerializer, start
from mining.jobs import comparison_job, publishing_job, training_job
from mining.models import Comparison, TrainedModel
from mining.tree_display import worded_rules
from mining.wording import Wording


class ModelSerializer(serializers.ModelSerializer):
    rows = serializers.IntegerField(help_text="How many students it learnt from.")
    beats_base_rate = serializers.BooleanField()
    by_term = serializers.ListField(child=serializers.DictField(), help_text="For graduation.")

    class Meta:
        model = TrainedModel
        fields = [
            *("id", "study", "algorithm", "is_published", "created_at", "published_at", "rows"),
            *("leaves", "make_up", "beats_base_rate", "classes", "attributes", "importances"),
            *("options", "notes", "caveat", "drift", "sweep", "evaluation", "by_term"),
        ]


class ListedModelSerializer(ModelSerializer):
    evaluation = serializers.JSONField(
        source="headline", help_text="Without the curves and `groups`, which a single model has."
    )


def tree_and_rules(model: TrainedModel) -> dict[str, Any]:
    """An ensemble has neither."""
    if not model.is_tree:
        return {"tree": None, "rules": []}
    rules = [
        {"text": rule.text, "support": rule.support, "probability": rule.probability}
        for rule in worded_rules(Wording(model))
    ]
    return {"tree": model.predictor, "rules": rules}


class ModelViewSet(viewsets.ReadOnlyModelViewSet):
    """Trained models with their held-out evaluation, newest first."""

    queryset = TrainedModel.objects.none()
    serializer_class = ModelSerializer
    filterset_fields = ["study", "algorithm", "is_published"]

    def get_queryset(self) -> QuerySet[TrainedModel]:
        models = TrainedModel.objects.visible_to(account_of(self.request)).light()
        return models.filter(lead=None) if self.action == "list" else models

    def get_serializer_class(self) -> type[ModelSerializer]:
        return ListedModelSerializer if self.action == "list" else ModelSerializer

    def get_permissions(self) -> list[Any]:
        # A tree's counts can be subtracted down to single students' outcomes.
        by_action = {"create": IsFullAdmin, "publish": IsFullAdmin, "tree": IsOffice}
        return [by_action.get(self.action, permissions.IsAuthenticated)()]

    @extend_schema(request=TrainingSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Start training. The finished run's result names the model."""
        return start(request, TrainingSerializer(data=request.data), training_job)

    @extend_schema(request=None, responses={202: RunSerializer})
    @action(detail=True, methods=["post"])
    def publish(self, request: Request, pk: str) -> Response:
        """Forecast with this model from now on. An earlier model can be published again."""
        return accepted(request, publishing_job(self.get_object()).enqueue(account_of(request)))

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def tree(self, request: Request, pk: str) -> Response:
        """The stored tree, and its rules in words."""
        return Response(tree_and_rules(self.get_object()))


class ComparisonSerializer(serializers.ModelSerializer):
    class Meta:
        model = Comparison
        fields = ["id", "study", "created_at", "rows", "attributes", "options", "notes", "results"]


class ComparisonViewSet(viewsets.ReadOnlyModelViewSet):
    """Algorithms tested on the same folds, newest first."""

    queryset = Comparison.objects.all()
    serializer_class = ComparisonSerializer

    @extend_schema(request=ComparingSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Start a comparison. The finished run's result names it."""
        return start(request, ComparingSerializer(data=request.data), comparison_job)
