from django.urls import path

from graduates.views import caseloads, cohorts, merging, privacy

urlpatterns = [
    path("office/caseloads/", caseloads.caseload_list, name="caseloads"),
    path("office/caseloads/<slug:change>/", caseloads.change_caseloads, name="change-caseloads"),
    path("office/shares/<int:pk>/end/", caseloads.end_share, name="end-share"),
    path("office/cohorts/", cohorts.cohort_list, name="cohorts"),
    path("office/cohorts/<int:pk>/", cohorts.set_state, name="set-cohort-state"),
    path("office/majors/", merging.MajorList.as_view(), name="majors"),
    path("students/<int:pk>/data/", privacy.student_data, name="student-data"),
]
