from django.urls import include, path

from postings.views import career_pages, counselling, own_page, postings, surveys

own_pages = [
    path("", own_page.jobs, name="own-jobs"),
    path("saved/", own_page.saved, name="own-saved"),
    path("jobs/<int:pk>/", own_page.job, name="own-job"),
    path("jobs/<int:pk>/react/", own_page.react, name="own-react"),
    path("wishes/", own_page.wishes, name="own-wishes"),
    path("courses/", own_page.courses, name="own-courses"),
    path("outcome/", own_page.outcome, name="own-outcome"),
    path("privacy/", own_page.privacy, name="own-privacy"),
    path("data/", own_page.data, name="own-data"),
]

urlpatterns = [
    path("jobs/", postings.posting_list, name="postings"),
    path("jobs/new/", postings.edit_posting, name="new-posting"),
    path("jobs/index/", postings.index_postings, name="index-postings"),
    path("jobs/<int:pk>/", postings.posting_detail, name="posting"),
    path("jobs/<int:pk>/edit/", postings.edit_posting, name="edit-posting"),
    path("jobs/<int:pk>/close/", postings.close_posting, name="close-posting"),
    path("jobs/<int:pk>/fit/", postings.fitting_students, name="fitting-students"),
    path("jobs/pages/", career_pages.career_page_list, name="career-pages"),
    path("jobs/pages/new/", career_pages.career_page, name="new-career-page"),
    path("jobs/pages/<int:pk>/", career_pages.career_page, name="career-page"),
    path("jobs/pages/<int:pk>/delete/", career_pages.delete_career_page, name="delete-career-page"),
    path("curriculum/majors/<int:pk>/skills/", postings.skills_asked, name="skills-asked"),
    path("students/<int:pk>/offers/", counselling.student_jobs, name="student-jobs"),
    path("students/<int:pk>/offers/<int:posting_pk>/", counselling.send_job, name="send-job"),
    path("students/<int:pk>/link/", counselling.student_link, name="student-link"),
    path("office/surveys/", surveys.survey_list, name="surveys"),
    path("office/surveys/new/", surveys.new_survey, name="new-survey"),
    path("office/surveys/<int:pk>/", surveys.survey_detail, name="survey"),
    path("office/surveys/<int:pk>/links/", surveys.survey_sheet, name="survey-sheet"),
    path("office/surveys/<int:pk>/change/", surveys.change_survey, name="change-survey"),
    path("my/<str:token>/", include(own_pages)),
]
