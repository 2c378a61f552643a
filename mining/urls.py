from django.urls import path

from mining.views import (
    actions,
    comparisons,
    curriculum,
    dashboard,
    lists,
    models,
    students,
    upkeep,
)

urlpatterns = [
    path("", dashboard.home, name="home"),
    path("dashboard/", dashboard.dashboard, name="dashboard"),
    path("week/", lists.student_list, {"name": "week"}, name="week"),
    path("students/", lists.student_list, {"name": "students"}, name="students"),
    path("lists/<slug:name>/save/", lists.save_filter, name="save-filter"),
    path("lists/<slug:name>/together/", actions.act_together, name="act-together"),
    path("filters/<int:pk>/delete/", lists.delete_filter, name="delete-filter"),
    path("students/<int:pk>/", students.student_detail, name="student"),
    path("students/<int:pk>/what-if/", students.what_if, name="what-if"),
    path("students/<int:pk>/do/<slug:action>/", actions.act, name="act"),
    path("students/<int:pk>/advice/", curriculum.student_advice, name="student-advice"),
    path("curriculum/", curriculum.major_list, name="curriculum"),
    path("curriculum/analyse/", curriculum.analyse, name="analyse-curriculum"),
    path("curriculum/advice/<int:pk>/", curriculum.advice_detail, name="advice"),
    path("curriculum/majors/<int:pk>/change/", curriculum.plan_change, name="plan-change"),
    path("office/upkeep/", upkeep.upkeep, name="upkeep"),
    path("models/", models.model_list, name="models"),
    path("models/train/", models.train, name="train"),
    path("models/mine/", models.mine, name="mine"),
    path("models/comparisons/<int:pk>/", comparisons.comparison_detail, name="comparison"),
    path("models/<int:pk>/card/", models.model_card, name="model-card"),
    path("models/<int:pk>/export/<slug:file_type>/", models.export, name="export-model"),
    path("models/<int:pk>/", models.model_detail, name="model"),
    path("models/<int:pk>/publish/", models.publish, name="publish"),
]
