from rest_framework.routers import SimpleRouter

from mining.api.forecasts import ForecastViewSet
from mining.api.models import ComparisonViewSet, ModelViewSet

router = SimpleRouter()
router.register("forecasts", ForecastViewSet)
router.register("models", ModelViewSet, basename="model")
router.register("comparisons", ComparisonViewSet)
urlpatterns = router.urls
