from django.urls import path

from mining.views import comparisons, dashboard, models, students

urlpatterns = [
    path("", dashboard.dashboard, name="home"),
    path("dashboard/", dashboard.dashboard, name="dashboard"),
    path("students/", students.student_list, name="students"),
    path("students/<int:pk>/", students.student_detail, name="student"),
    path("students/<int:pk>/what-if/", students.what_if, name="what-if"),
    path("models/", models.model_list, name="models"),
    path("models/train/", models.train, name="train"),
    path("models/mine/", models.mine, name="mine"),
    path("models/comparisons/<int:pk>/", comparisons.comparison_detail, name="comparison"),
    path("models/<int:pk>/card/", models.model_card, name="model-card"),
    path("models/<int:pk>/export/<slug:file_type>/", models.export, name="export-model"),
    path("models/<int:pk>/", models.model_detail, name="model"),
    path("models/<int:pk>/publish/", models.publish, name="publish"),
]
