"""Adding, changing and closing one posting, from a form or the API."""

from django.utils.translation import gettext_noop

from employment.models import Employer
from gradcast.accounts.models import Account
from gradcast.audit import audit
from gradcast.database import writing_records
from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.sheets.cells import clean
from postings.indexing import note_postings_changed
from postings.models import Posting, PostingState


def save_posting(*, posting: Posting, employer: str, by: Account) -> Posting:
    """Returns the stored posting. A new one that is identical to another opens that again."""
    if posting.seen_on:
        raise RefusalError(Phrase("A collected posting follows its career page. You can close it."))
    with writing_records():
        posting.description = clean(posting.description)  # As an import would store it.
        posting.employer = Employer.named({employer}).get(employer)
        posting.digest = posting.fresh_digest()
        identical = Posting.objects.filter(digest=posting.digest, employer=posting.employer)
        twin = identical.exclude(pk=posting.pk).first()
        if twin and posting.pk:
            raise RefusalError(Phrase("Another posting is identical to this. Close one of them."))
        action = (
            gettext_noop("Changed a posting") if posting.pk else gettext_noop("Added a posting")
        )
        if twin:
            twin.state, twin.closes_on = PostingState.OPEN, posting.closes_on
            twin.career_page = twin.seen_on = None
            posting = twin
        posting.save()
        note_postings_changed()
        audit(by, action, posting.title)
    return posting


def set_closed(*, posting: Posting, closed: bool, by: Account) -> None:
    old, new = PostingState.OPEN, PostingState.CLOSED
    if not closed:
        old, new = new, old
    with writing_records():
        if Posting.objects.filter(pk=posting.pk, state=old).update(state=new):
            # A closed one is passed over at once, but an opened one has to be indexed.
            if not closed:
                note_postings_changed()
            action = (
                gettext_noop("Closed a posting") if closed else gettext_noop("Opened a posting")
            )
            audit(by, action, posting.title)
