"""The tables that a set of migrations makes, whichever apps are installed."""

from collections.abc import Iterable

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

Migration = tuple[str, str]
# Who is signed in, and who has just failed to. It is of no use elsewhere or later.
PASSING_APPS = {"sessions", "axes"}


def applied_migrations() -> list[Migration]:
    return sorted(MigrationLoader(connection).applied_migrations)


def unknown_among(migrations: Iterable[Migration]) -> list[str]:
    """Those that this release does not have."""
    on_disk = MigrationLoader(None).disk_migrations
    squashed = {replaced for each in on_disk.values() for replaced in each.replaces}
    return [".".join(each) for each in migrations if each not in on_disk and each not in squashed]


def models_after(migrations: Iterable[Migration]) -> dict[str, type[Model]]:
    """By table, the models that a backup holds, as these migrations leave them."""
    loader = MigrationLoader(connection)
    state = loader.project_state([each for each in migrations if each in loader.graph.nodes])
    return {
        model._meta.db_table: model
        for model in state.apps.get_models(include_auto_created=True)
        if model._meta.managed
        and not model._meta.proxy
        and model._meta.app_label not in PASSING_APPS
    }
