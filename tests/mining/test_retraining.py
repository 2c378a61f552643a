from datetime import date, timedelta

import pytest

from graduates.models import ExtraAttribute
from mining import training
from mining.jobs import publishing_job
from mining.models import Forecast, Retraining, TrainedModel
from mining.retraining import due_retrainings
from tests.actions import THIS_YEAR, bring, finish_runs, logged, train

TODAY, PAGE = date.today(), "/office/upkeep/"


def bring_cohort(years_ago, size=120, good_are_placed=True):
    """Synthetic: the grade decides for nine in ten."""
    lines = ["student_id,cohort,professional_grade,status"]
    for number in range(size):
        good = number % 2 == 0
        placed = (good != (number % 20 < 2)) == good_are_placed
        status = ("Large enterprise" if placed else "Not employed") * bool(years_ago)
        lines.append(f"C{years_ago}-{number},{THIS_YEAR - years_ago},{85 if good else 55},{status}")
    bring("summary", "\n".join(lines))


@pytest.fixture
def published(office):
    bring_cohort(3)
    bring_cohort(0, size=4)
    Retraining.objects.create(id=1, every_days=7, publishes=True)
    return train(algorithm="c45", leave_out=["major"])


def retrain():
    [job] = due_retrainings(TODAY + timedelta(7))
    job.enqueue(None)
    assert due_retrainings(TODAY + timedelta(7)) == []
    [run] = finish_runs()
    assert run.state == "succeeded", run.error
    model = TrainedModel.objects.get(pk=run.result["model"])
    return model, " ".join(model.notes)


def test_an_admin_turns_it_on_and_it_is_due_every_so_many_days(cast, published):
    Retraining.objects.all().delete()
    assert due_retrainings(TODAY + timedelta(9_000)) == []
    for bad in ({"publishes": "on"}, {"every_days": 0}):
        page = cast.admin.browser.post(PAGE, {"form": "retraining", **bad})
        assert page.context["retraining"].errors
    page = cast.admin.browser.post(PAGE, {"form": "retraining", "every_days": 7}, follow=True)
    assert page.context["planned"][0]["day"] == TODAY + timedelta(7)
    assert logged("Changed the retraining schedule") == [("admin", "")]
    assert due_retrainings(TODAY + timedelta(6)) == []

    TrainedModel.objects.update(created_at=published.created_at - timedelta(30))
    bring_cohort(2)
    model, notes = retrain()
    assert (model.algorithm, model.options) == ("c45", published.options)
    assert not model.is_published
    assert "left to an admin" in notes
    assert due_retrainings(TODAY + timedelta(6)) == []


def test_one_that_does_no_worse_on_a_new_cohort_is_published(published):
    bring_cohort(2)
    model, notes = retrain()
    assert model.is_published
    assert set(Forecast.objects.values_list("model", flat=True)) == {model.pk}
    # Held out, it had learnt from just what the published one had.
    loss = model.evaluation["log_loss"]
    assert f"On 120 students whom neither had seen, its held-out log loss is {loss:.4f}" in notes
    assert f"{published} is {loss:.4f}" in notes


def test_one_that_does_worse_is_not(published):
    bring_cohort(4, size=240, good_are_placed=False)
    bring_cohort(2)
    model, notes = retrain()
    assert not model.is_published
    assert "On 120 students" in notes
    assert "it did worse" in notes


def test_without_enough_unseen_students_it_is_not(published):
    bring_cohort(2, size=49)
    model, notes = retrain()
    assert not model.is_published
    assert "neither has seen: 49." in notes

    bring_cohort(2)
    TrainedModel.objects.update(headline={})
    model, notes = retrain()
    assert not model.is_published
    assert "does not say which cohorts" in notes


def test_it_never_overrules_what_someone_published_meanwhile(published, monkeypatch):
    chosen = train(algorithm="id3", publish=False)
    bring_cohort(2)
    learn_stages = training.learn_stages

    def learn_while_someone_publishes(*arguments, **options):
        publishing_job(chosen).run_here()
        return learn_stages(*arguments, **options)

    monkeypatch.setattr(training, "learn_stages", learn_while_someone_publishes)
    assert "someone published a model meanwhile" in retrain()[1]
    assert TrainedModel.objects.published() == chosen


def test_a_study_with_stages_is_compared_and_published_as_a_whole(office):
    def bring_intake(years_ago):
        lines = ["student_id,enrolled_on,graduation_status,term_1_average,term_2_average"]
        for number in range(120):
            status, score = [("late", 55), ("on time", 85)][number % 2]
            entered = f"{THIS_YEAR - years_ago}-09-01"
            lines.append(f"I{years_ago}-{number},{entered},{status},{score},{score + number % 7}")
        bring("graduates", "\n".join(lines))

    bring_intake(9)
    train(study="graduation")
    Retraining.objects.create(id=1, every_days=7, publishes=True)
    bring_intake(8)
    model, notes = retrain()
    assert "On 120 students" in notes
    assert (model.is_published, model.family().count()) == (True, 2)


def test_it_goes_on_when_an_attribute_that_was_left_out_is_barred(published):
    bring("graduates", "student_id,hobby\nC0-0,chess\nC0-1,golf", accept_new=True)
    train(algorithm="c45", leave_out=["major", "hobby"])
    ExtraAttribute.objects.update(use="never")
    assert retrain()[0].options["leave_out"] == ["major"]
