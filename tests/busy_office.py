"""An office in which every route has something to show."""

from datetime import date

from employment.models import Snapshot
from employment.snapshots import freezing_job
from graduates.models import Share, Student
from mining.jobs import comparison_job
from mining.models import Advice, SavedFilter
from partnerships.models import Partnership
from postings.links import renewed_link
from postings.models import CareerPage, Survey
from postings.surveys import start_survey
from tests.actions import THIS_YEAR, bring, student, talk_to, tell, train


def make_busy(cast):
    comparison_job(algorithms=["id3"]).run_here()
    model = train()
    for person, number in ((cast.owner, "N1"), (cast.teammate, "N2")):
        theirs = number == "N2"
        note = "told in confidence" if theirs else "ordinary"
        talk_to(person, number, note=note, next_step=note, next_step_on=date.today())
        tell(person, number, "10", employer="Elsewhere Ltd" if theirs else "Acme")
    bring("outcomes", "student_id,destination,employer\nN4,10,Elsewhere Ltd")
    bring("awards", "student_id,competition\nN1,Chess\nN2,Chess")
    bring("graduates", f"student_id,name,major,college,cohort\nN5,Student 2,Law,Arts,{THIS_YEAR}")
    bring("postings", "title,description\nChess coach,Teach chess and law.")
    bring("partnerships", f"employer,year,interns\nAcme,{THIS_YEAR},5")
    for number in ("N1", "N2"):
        Partnership.objects.get().participants.create(student=student(number))
    CareerPage.objects.create(url="https://careers.example.com/")
    survey = Survey(name="Where now?", ends_on=date.today())
    start_survey(survey=survey, students=Student.objects.all(), by=cast.admin.account)
    renewed_link(student("N1"))
    findings = {"graduates": 0, "good": 0, "cleaning": {}, "taught_in": "hours", "groups": []}
    findings |= {"recommendations": [], "evaluation": [model.evaluation]}
    Advice.objects.create(on_means=model, findings=findings)
    Share.objects.create(owner=cast.owner.account, colleague=cast.admin.account)
    SavedFilter.objects.create(account=cast.admin.account, page="week", name="Mine")
    freezing_job(
        Snapshot.objects.create(name="Now", cohort=THIS_YEAR, as_of=date.today())
    ).run_here()
