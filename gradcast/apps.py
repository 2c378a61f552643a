from django.apps import AppConfig
from django.db.models.signals import post_migrate


class GradcastConfig(AppConfig):
    name = "gradcast"
    verbose_name = "Accounts and audit"

    def ready(self) -> None:
        from gradcast import lookups  # noqa: F401
        from gradcast.installation import load_defaults

        post_migrate.connect(load_defaults)
