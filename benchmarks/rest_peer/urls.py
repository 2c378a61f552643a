"""Gradcast's routes, and a plain ModelViewSet of the same rows behind the same token check."""

from rest_framework import pagination, permissions, renderers, serializers, viewsets
from rest_framework.routers import SimpleRouter

from gradcast import urls
from mining.models import Forecast


class PlainSerializer(serializers.ModelSerializer):
    student_id = serializers.CharField(source="student.number")

    class Meta:
        model = Forecast
        fields = [
            *("student_id", "predicted", "probabilities", "risk", "reasons", "inputs", "model"),
            "made_at",
        ]


class PlainPaging(pagination.CursorPagination):
    page_size, ordering = 100, "id"


class PlainViewSet(viewsets.ModelViewSet):
    queryset = Forecast.objects.filter(study="employment", withdrawn_at=None).select_related(
        "student"
    )
    serializer_class, pagination_class = PlainSerializer, PlainPaging
    permission_classes = [permissions.IsAuthenticated]
    renderer_classes = [renderers.JSONRenderer]
    filter_backends = ()
    lookup_field = "student__number"


router = SimpleRouter()
router.register("api/v1/plain", PlainViewSet, "plain")
# In front of the others, so that it is found sooner than Gradcast's own.
urlpatterns = [*router.urls, *urls.urlpatterns]
