import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
application = get_wsgi_application()

# Import the views now, so that the first player does not wait for it and forked workers share the memory.
get_resolver().check()
# What is loaded by now lasts, and need not be looked at in each collection of a request's garbage.
gc.freeze()
gc.set_threshold(10_000)
