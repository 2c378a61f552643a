from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from gradcast import pages
from gradcast.importing import api as imports_api
from gradcast.importing import views as imports
from gradcast.monitoring import views as monitoring
from gradcast.runs import views as runs
from gradcast.runs.api import RunViewSet

router = SimpleRouter()
router.register("runs", RunViewSet)
router.register("imports", imports_api.ImportViewSet)

# Routes are tried in order, so the busiest come first.
api = [
    path("", include("mining.api.urls")),
    *router.urls,
    path("exports/<slug:kind>/", imports_api.ExportView.as_view(), name="export"),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
    path("", include("graduates.api")),
    path("", include("employment.api.urls")),
    path("", include("postings.api")),
    path("", include("partnerships.api.views")),
]

urlpatterns = [
    path("api/v1/", include((api, "api"))),
    path("health/", monitoring.health, name="health"),
    path("ready/", monitoring.ready, name="ready"),
    path("metrics/", monitoring.metrics, name="metrics"),
    path("office/system/", monitoring.system, name="system"),
    path("office/", pages.office, name="office"),
    path("", include("gradcast.accounts.urls")),
    path("runs/", runs.run_list, name="runs"),
    path("runs/<int:pk>/", runs.run_detail, name="run"),
    path("runs/<int:pk>/progress/", runs.run_progress, name="run-progress"),
    path("runs/<int:pk>/cancel/", runs.cancel_run, name="cancel-run"),
    path("imports/", imports.import_list, name="imports"),
    path("imports/<int:pk>/", imports.import_detail, name="import"),
    path("imports/<int:pk>/decide/", imports.decide, name="decide-import"),
    path("imports/<int:pk>/file/", imports.original_file, name="import-file"),
    path("imports/<int:pk>/undo/", imports.undo_import, name="undo-import"),
    path("imports/<int:pk>/bad-rows/", imports.bad_rows, name="bad-rows"),
    path("imports/templates/<slug:kind>/", imports.template, name="import-template"),
    path("exports/<slug:kind>/", imports.export, name="export"),
    path("", include("graduates.urls")),
    path("", include("courses.urls")),
    path("", include("employment.urls")),
    path("", include("mining.urls")),
    path("", include("postings.urls")),
    path("", include("partnerships.urls")),
    # One sign-in page, with one set of rules.
    path(
        "admin/login/",
        login_not_required(RedirectView.as_view(pattern_name="sign-in", query_string=True)),
    ),
    path("admin/", admin.site.urls),
]

handler400 = pages.bad_request
handler403 = pages.forbidden
handler404 = pages.not_found
handler500 = pages.server_error
