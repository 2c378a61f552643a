import signal
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

from gradcast.accounts.models import Account
from gradcast.commands import GradcastCommand
from gradcast.errors import RefusalError
from gradcast.runs.embedded import supervised_worker

_EVERY_ADDRESS = {"0.0.0.0", "::"}


class Command(GradcastCommand):
    help = "Serve the pages and the API, with a worker for background runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--demo", action="store_true", help="serve synthetic records from their own folder"
        )
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")

    def handle(self, *, demo: bool, host: str, port: int, **options: Any) -> None:
        from waitress import create_server

        from gradcast.wsgi import application

        if demo:
            advice = import_string("mining.demo.setup.prepare_demo")(self.say)
        elif Account.objects.exists():
            advice = ""
        else:
            advice = "There is no account yet. Make one: gradcast create_account NAME --role admin"

        if host in _EVERY_ADDRESS:
            self.say("Other machines can use only the names that GRADCAST_HOSTS lists.")
        else:
            settings.ALLOWED_HOSTS.append(host)
        try:
            server = create_server(
                application,
                host=host,
                port=port,
                threads=8,
                # Whether to believe a proxy's header is Django's setting to decide.
                clear_untrusted_proxy_headers=False,
            )
        except (OSError, OverflowError, ValueError) as error:
            raise RefusalError(
                f"Cannot listen on {host}:{port} ({error}). Choose another with --port."
            ) from None

        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        shown_host = "127.0.0.1" if host in _EVERY_ADDRESS else host
        shown_port = getattr(server, "effective_port", port)
        with supervised_worker():
            self.stdout.write(f"Gradcast is at http://{shown_host}:{shown_port}/")
            self.stdout.write(f"Data folder: {settings.HOME}\n{advice}")
            self.stdout.flush()
            server.run()
