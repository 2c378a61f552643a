"""Keeping the stored index in step with the postings.

A worker builds it and stores it in the database. Each web process then holds one copy.
"""

import logging
import secrets
import threading
from datetime import date
from typing import TYPE_CHECKING

from django.conf import settings
from django.db.models import F

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.runs.execution import Work
from gradcast.runs.queue import Job
from postings.models import IndexPart, JobIndex, Posting

if TYPE_CHECKING:
    from postings.catalogue import Catalogue

logger = logging.getLogger(__name__)
_PART_BYTES = 8 << 20
_loading = threading.Lock()
_held: dict[str, "Catalogue | None"] = {}


def indexing_job() -> Job:
    return Job("postings.indexing.build", Phrase("Index the job postings"))


def index_state() -> JobIndex:
    return JobIndex.objects.first() or JobIndex(id=1)


def is_behind() -> bool:
    state = index_state()
    has_other_model = bool(state.stamp) and state.sentence_model != settings.SENTENCE_MODEL
    return state.built < state.wanted or has_other_model


def note_postings_changed() -> None:
    """Call inside `writing_records`."""
    JobIndex.objects.get_or_create(id=1)
    JobIndex.objects.update(wanted=F("wanted") + 1)
    indexing_job().follow()


def due_indexing(today: date) -> list[Job]:
    """After a build that failed, a change of model or release, or the closing of some postings."""
    is_due = is_behind() or index_state().postings != Posting.objects.open().count()
    return [indexing_job()] * (is_due or (bool(index_state().stamp) and _load() is None))


def build(work: Work) -> None:
    from postings.catalogue import Catalogue
    from postings.strengths import store_missing_strengths
    from postings.usual_jobs import refresh_usual_jobs

    wanted = index_state().wanted
    work.report(0.1, Phrase("Indexing the job postings"))
    try:
        catalogue = Catalogue.of_open_postings(
            settings.SENTENCE_MODEL, _load() if settings.SENTENCE_MODEL else None
        )
    except (ImportError, OSError) as error:
        why = Phrase("The sentence model cannot be loaded: %(error)s", error=str(error))
        raise RefusalError(why) from None
    packed = catalogue.dump()
    with work.committing():
        work.result = {"postings": 0}  # The page to go to, which takes no key. Not a count.
        refresh_usual_jobs(None)
        store_missing_strengths(None)
        # Another worker may have begun later and finished sooner.
        if index_state().built <= wanted:
            IndexPart.objects.all().delete()
            for start in range(0, len(packed), _PART_BYTES):
                IndexPart.objects.create(content=packed[start : start + _PART_BYTES])
            facts = {"built": wanted, "stamp": secrets.token_hex(16), "postings": len(catalogue)}
            facts["sentence_model"] = settings.SENTENCE_MODEL
            JobIndex.objects.update_or_create(facts, id=1)


def current_catalogue() -> "Catalogue | None":
    """None until the first build, and while this process cannot use the stored one."""
    stamp = index_state().stamp
    with _loading:
        if stamp not in _held:
            _held.clear()
            _held[stamp] = _load()
        return _held[stamp]


def _load() -> "Catalogue | None":
    from postings.catalogue import Catalogue

    # One query, so that all the parts are of one build.
    packed = b"".join(IndexPart.objects.order_by("pk").values_list("content", flat=True))
    if not packed:
        return None
    try:
        catalogue = Catalogue.load(packed)
        catalogue.ranker.rank("engineer")  # Loads its sentence model, if it has one.
    except (ImportError, OSError, ValueError) as error:
        logger.error("The index of job postings cannot be used: %s", error)
        return None
    return catalogue
