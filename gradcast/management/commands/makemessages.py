from django.core.management.commands import makemessages


class Command(makemessages.Command):
    """Also collects phrases, and never guesses a translation from a similar text."""

    xgettext_options = [*makemessages.Command.xgettext_options, "--keyword=Phrase"]
    msgmerge_options = [*makemessages.Command.msgmerge_options, "--no-fuzzy-matching"]
