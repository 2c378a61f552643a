from django.urls import path
from rest_framework.routers import SimpleRouter

from employment.api import counselling, reports

router = SimpleRouter()
router.register("contacts", counselling.ContactViewSet)
router.register("submissions", counselling.SubmissionViewSet)
router.register("snapshots", reports.SnapshotViewSet)
urlpatterns = [
    *router.urls,
    path("reports/placement/", reports.PlacementView.as_view(), name="placement"),
    path("reports/workbook/", reports.WorkbookView.as_view(), name="workbook"),
    path("reports/<slug:name>/", reports.ReportView.as_view(), name="report"),
]
