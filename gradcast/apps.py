from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy

from gradcast.phrases import translate_with
from gradcast.quick_text import gettext


class GradcastConfig(AppConfig):
    name = "gradcast"
    verbose_name = gettext_lazy("Files")

    def ready(self) -> None:
        from gradcast import lookups  # noqa: F401
        from gradcast.installation import load_defaults

        post_migrate.connect(load_defaults)
        translate_with(gettext)
