from django.urls import path
from rest_framework.routers import SimpleRouter

from mining.api.changes import ChangeViewSet
from mining.api.curriculum import CurriculumView
from mining.api.forecasts import ForecastViewSet
from mining.api.models import ComparisonViewSet, ModelViewSet

router = SimpleRouter()
router.register("forecasts", ForecastViewSet)
router.register("forecast-changes", ChangeViewSet, basename="forecast-change")
router.register("models", ModelViewSet, basename="model")
router.register("comparisons", ComparisonViewSet)
urlpatterns = [*router.urls, path("curriculum/", CurriculumView.as_view(), name="curriculum")]
