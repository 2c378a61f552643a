from django.urls import path

from employment import views

urlpatterns = [path("classes/", views.mark_classes, name="classes")]
