from typing import Any

from django.conf import settings
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import permissions, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from gradcast.accounts.access import IsAdmin, IsOffice, account_of
from gradcast.errors import RefusalError
from gradcast.runs.api import RunSerializer, accepted
from mining.jobs import publishing_job, training_job
from mining.learners import LEARNER_NAMES
from mining.models import DEFAULT_ALGORITHM, DEFAULT_STUDY, TrainedModel
from mining.tree_display import worded_rules
from mining.wording import Wording


class ModelSerializer(serializers.ModelSerializer):
    rows = serializers.IntegerField(help_text="How many students it learnt from.")
    beats_base_rate = serializers.BooleanField()

    class Meta:
        model = TrainedModel
        fields = [
            *("id", "study", "algorithm", "is_published", "created_at", "published_at", "rows"),
            *("leaves", "beats_base_rate", "classes", "attributes", "importances"),
            *("options", "notes", "caveat", "evaluation"),
        ]


class TrainingSerializer(serializers.Serializer):
    study = serializers.ChoiceField(list(settings.STUDIES), default=DEFAULT_STUDY)
    algorithm = serializers.ChoiceField(LEARNER_NAMES, default=DEFAULT_ALGORITHM)
    publish = serializers.BooleanField(default=False)
    allow_protected = serializers.ListField(child=serializers.CharField(), default=list)
    leave_out = serializers.ListField(child=serializers.CharField(), default=list)


class ModelViewSet(viewsets.ReadOnlyModelViewSet):
    """Trained models with their held-out evaluation, newest first."""

    queryset = TrainedModel.objects.without_trees()
    serializer_class = ModelSerializer
    filterset_fields = ["study", "algorithm", "is_published"]

    def get_permissions(self) -> list[Any]:
        # A tree's counts can be subtracted down to single students' outcomes.
        by_action = {"create": IsAdmin, "publish": IsAdmin, "tree": IsOffice}
        return [by_action.get(self.action, permissions.IsAuthenticated)()]

    @extend_schema(request=TrainingSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Start training. The finished run's result names the model."""
        training = TrainingSerializer(data=request.data)
        training.is_valid(raise_exception=True)
        try:
            job = training_job(**training.validated_data)
        except RefusalError as refusal:
            raise serializers.ValidationError({"attributes": [str(refusal)]}) from None
        return accepted(request, job.enqueue(account_of(request)))

    @extend_schema(request=None, responses={202: RunSerializer})
    @action(detail=True, methods=["post"])
    def publish(self, request: Request, pk: str) -> Response:
        """Forecast with this model from now on. An earlier model can be published again."""
        return accepted(request, publishing_job(self.get_object()).enqueue(account_of(request)))

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def tree(self, request: Request, pk: str) -> Response:
        """The stored tree, and its rules in words."""
        model = self.get_object()
        rules = [
            {"text": rule.text, "support": rule.support, "probability": rule.probability}
            for rule in worded_rules(Wording(model))
        ]
        return Response({"tree": model.tree, "rules": rules})
