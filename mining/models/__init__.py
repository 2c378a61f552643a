from mining.models.curriculum import Advice, CityTier, SalaryLimits
from mining.models.forecasts import BaseForecast, Forecast, ReplacedForecast
from mining.models.lists import Listing, ListingQuerySet, SavedFilter
from mining.models.results import (
    DEFAULT_ALGORITHM,
    DEFAULT_STUDY,
    GRADUATION_STUDY,
    TABLE_STUDY,
    Comparison,
    TrainedModel,
    UploadedTable,
)
from mining.models.retraining import Retraining

__all__ = [
    "DEFAULT_ALGORITHM",
    "DEFAULT_STUDY",
    "GRADUATION_STUDY",
    "TABLE_STUDY",
    "Advice",
    "BaseForecast",
    "CityTier",
    "Comparison",
    "Forecast",
    "Listing",
    "ListingQuerySet",
    "ReplacedForecast",
    "Retraining",
    "SalaryLimits",
    "SavedFilter",
    "TrainedModel",
    "UploadedTable",
]
