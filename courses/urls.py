from django.urls import path

from courses.plan_page import edit_plan

urlpatterns = [path("curriculum/majors/<int:pk>/plan/", edit_plan, name="plan")]
