from django.urls import path

from employment.views import classes, counselling, employers, reports

urlpatterns = [
    path("classes/", classes.mark_classes, name="classes"),
    path("contacts/<int:pk>/delete/", counselling.delete_contact, name="delete-contact"),
    path("approvals/", counselling.approvals, name="approvals"),
    path("approvals/<int:pk>/return/", counselling.return_submission, name="return-submission"),
    path("office/employers/", employers.EmployerList.as_view(), name="employers"),
    path("reports/", reports.report, name="reports"),
    path("reports/workbook/", reports.workbook, name="workbook"),
    path("reports/annual/", reports.annual, name="annual-report"),
    path("reports/snapshots/", reports.snapshots, name="snapshots"),
    path("reports/snapshots/set/", reports.set_snapshot, name="set-snapshot"),
    path("reports/snapshots/<int:pk>/delete/", reports.delete_snapshot, name="delete-snapshot"),
    path("reports/<slug:name>/", reports.report, name="report"),
]
