"""Settings, URLs, the Celery app and WSGI."""
