import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gradcast.settings")
application = get_wsgi_application()

# The libraries behind the pages are a great many objects that never become garbage. Unless they
# are set aside, every full collection walks them, and holds some request up for 50 ms or more.
get_resolver().check()
gc.freeze()
# A page of rows is thousands of short-lived objects, which would set off a collection each time.
gc.set_threshold(20_000)
