from django.urls import path

from mining.views import dashboard, models, students

urlpatterns = [
    path("", dashboard.dashboard, name="dashboard"),
    path("students/", students.student_list, name="students"),
    path("students/<int:pk>/", students.student_detail, name="student"),
    path("models/", models.model_list, name="models"),
    path("models/train/", models.train, name="train"),
    path("models/<int:pk>/", models.model_detail, name="model"),
    path("models/<int:pk>/publish/", models.publish, name="publish"),
]
