from django.db import models
from django.db.models import Q

from graduates.models import Major, Student


class JobIndex(models.Model):
    """How the stored index stands to the postings. See postings.indexing."""

    # Counts the changes to postings. The index has seen those up to `built`.
    wanted = models.PositiveBigIntegerField(default=0)
    built = models.PositiveBigIntegerField(default=0)
    # New with each build, so that a process can tell whether its own copy is current.
    stamp = models.CharField(max_length=32, blank=True)
    sentence_model = models.CharField(max_length=500, blank=True)
    postings = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.CheckConstraint(name="one_job_index", condition=Q(id=1))]

    def __str__(self) -> str:
        return self.stamp


class UsualJobs(models.Model):
    """Only postings.usual_jobs writes it."""

    major = models.OneToOneField(Major, models.CASCADE, primary_key=True)
    titles = models.JSONField()

    is_derived = True

    def __str__(self) -> str:
        return str(self.major)


class Strengths(models.Model):
    """What an unplaced student's records say of them. See postings.strengths."""

    student = models.OneToOneField(Student, models.CASCADE, primary_key=True, related_name="+")
    packed = models.BinaryField()

    is_derived, is_personal_data = True, False

    def __str__(self) -> str:
        return str(self.student)


class IndexPart(models.Model):
    """A piece of the index, small enough to be one value of a query."""

    content = models.BinaryField()

    def __str__(self) -> str:
        return str(self.pk)
