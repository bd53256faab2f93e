from config.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.empty"
CELERY_IMPORTS = ["benchmarks.empty"]
