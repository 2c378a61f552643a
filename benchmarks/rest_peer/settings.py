from gradcast.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.rest_peer.urls"
