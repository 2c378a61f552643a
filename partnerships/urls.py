from django.urls import include, path

from partnerships.views import appraisals, editing, scheme

pages = [
    path("", appraisals.partnership_list, name="partnerships"),
    path("new/", editing.edit_partnership, name="new-partnership"),
    path("years/<int:year>/close/", appraisals.close_year, name="close-year"),
    path("scheme/", scheme.scheme_detail, name="scheme"),
    path("scheme/edit/", scheme.edit_scheme, name="edit-scheme"),
    path("study/", scheme.study, name="partnership-study"),
    path("study/learn/", scheme.learn, name="learn-partnerships"),
    path("<int:pk>/", appraisals.partnership_detail, name="partnership"),
    path("<int:pk>/edit/", editing.edit_partnership, name="edit-partnership"),
    path("<int:pk>/delete/", editing.delete_partnership, name="delete-partnership"),
    path("<int:pk>/participants/", editing.edit_participants, name="edit-participants"),
    path("<int:pk>/<int:year>/", editing.edit_values, name="edit-values"),
    path("<int:pk>/<int:year>/delete/", editing.delete_appraisal, name="delete-appraisal"),
]
urlpatterns = [path("partnerships/", include(pages))]
