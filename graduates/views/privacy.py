from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_noop

from gradcast.accounts.access import account_of, for_admins
from gradcast.audit import audit
from graduates.models import Student
from graduates.personal_data import as_download, personal_data


@for_admins
def student_data(request: HttpRequest, pk: int) -> HttpResponse:
    """For a student who asks what is stored about them."""
    student = get_object_or_404(Student.objects.visible_to(account_of(request)), pk=pk)
    audit(account_of(request), gettext_noop("Exported a student's data"), students=[student.number])
    return as_download(personal_data(student))
