"""Every setting comes from the environment and has a default that works on a laptop. See docs/settings.md."""

import ssl
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from config.environment import kept_secret, networks, rate
from scoring.limits import Limits

env = environ.Env()
BASE_DIR = Path(__file__).resolve().parent.parent

# A checkout keeps its data beside the code. An installed copy must not write to site-packages.
_default_data = BASE_DIR / "data" if (BASE_DIR / "manage.py").exists() else "~/.local/share/loopwright"
DATA_DIR = Path(env.str("LOOPWRIGHT_DATA", "") or _default_data).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

# The game

_pack = env.str("LOOPWRIGHT_PACK", str(BASE_DIR / "games" / "pack"))
PACK_DIR = None if _pack.lower() in ("", "none") else Path(_pack)
MACHINES_FILE = env.str("LOOPWRIGHT_MACHINES", "")
SHAPE_RULES = env.str("LOOPWRIGHT_SHAPE_RULES", "published")

ENGINE_LIMITS = {name: env.int(f"LOOPWRIGHT_{name.upper()}", value) for name, value in asdict(Limits()).items()}
SUBMIT_RATE = rate("LOOPWRIGHT_SUBMIT_RATE", "120/min")
PREVIEW_RATE = rate("LOOPWRIGHT_PREVIEW_RATE", "600/min")
LONG_TEXT_RATE = rate("LOOPWRIGHT_LONG_TEXT_RATE", "512/min")
REGISTER_RATE = rate("LOOPWRIGHT_REGISTER_RATE", "120/min")
SIGN_IN_RATE = rate("LOOPWRIGHT_SIGN_IN_RATE", "30/min")
EMAIL_RATE = rate("LOOPWRIGHT_EMAIL_RATE", "3/hour")
PAINT_RATE = rate("LOOPWRIGHT_PAINT_RATE", "120/min")
# How many threads of one web process may wait for a brush's solver.
PAINTERS = env.int("LOOPWRIGHT_PAINTERS", 1)
MAX_QUEUED = env.int("LOOPWRIGHT_MAX_QUEUED", 50)
# JSON may spell one byte of an assertion with six.
DATA_UPLOAD_MAX_MEMORY_SIZE = 6 * ENGINE_LIMITS["assertion_bytes"] + 65_536

JUDGE_SECONDS = ENGINE_LIMITS["judge_seconds"]
BACKGROUND_SECONDS = env.int("LOOPWRIGHT_BACKGROUND_SECONDS", 1800)
SWEEP_SECONDS = env.float("LOOPWRIGHT_SWEEP_SECONDS", 2.0)
CACHED_GAMES = env.int("LOOPWRIGHT_CACHED_GAMES", 96)
WEB_WORKERS = env.int("LOOPWRIGHT_WEB_WORKERS", 2)
# More than a small machine has cores, so that one or two hard assertions do not hold up every other level.
JUDGE_WORKERS = env.int("LOOPWRIGHT_JUDGE_WORKERS", 4)

# Django

SECRET_KEY = env.str("LOOPWRIGHT_SECRET_KEY", "") or kept_secret(DATA_DIR)
DEBUG = env.bool("LOOPWRIGHT_DEBUG", False)
ALLOWED_HOSTS = env.list("LOOPWRIGHT_HOSTS", default=["localhost", "127.0.0.1", "[::1]"])
PROXIES = env.int("LOOPWRIGHT_PROXIES", 0)
if PROXIES:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
if env.bool("LOOPWRIGHT_HTTPS", False):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # Prometheus comes from behind the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^metrics$"]
    SECURE_HSTS_SECONDS = env.int("LOOPWRIGHT_HSTS_SECONDS", 31_536_000)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
METRICS_TOKEN = env.str("LOOPWRIGHT_METRICS_TOKEN", "")
HEARTBEAT = env.str("LOOPWRIGHT_HEARTBEAT", "")

_origins = env.list("LOOPWRIGHT_CORS_ORIGINS", default=[])
CORS_ALLOW_ALL_ORIGINS = "*" in _origins
CORS_ALLOWED_ORIGINS = [origin for origin in _origins if origin != "*"]
CORS_URLS_REGEX = r"^/api/"
CORS_ALLOW_HEADERS = ["accept", "authorization", "content-type", "idempotency-key", "if-none-match"]
CORS_EXPOSE_HEADERS = ["ETag", "Retry-After", "Location", "Recovery-Code"]

# A link in an email starts with this, and never with a request's Host header, which its sender chooses.
SITE_URL = env.str("LOOPWRIGHT_SITE_URL", "").rstrip("/")
SENDS_MAIL = bool(env.str("LOOPWRIGHT_EMAIL_URL", ""))
if SENDS_MAIL:
    if not SITE_URL.startswith(("http://", "https://")):
        raise ImproperlyConfigured("To send mail, set LOOPWRIGHT_SITE_URL too, such as https://play.example.org.")
    globals().update(env.email_url("LOOPWRIGHT_EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("LOOPWRIGHT_EMAIL_FROM", "") or f"loopwright@{urlsplit(SITE_URL).hostname or 'localhost'}"
EMAIL_TIMEOUT = 15
PASSWORD_RESET_TIMEOUT = 3600
WEBHOOK_NETWORKS = networks("LOOPWRIGHT_WEBHOOK_NETWORKS")

INSTALLED_APPS = [
    "games",
    # The URLs load the admin, so that workers and commands do not carry its plotting library.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "corsheaders",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "games.api.health.answer_health_checks",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "django.middleware.http.ConditionalGetMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "games.api.middleware.ApiMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
ROOT_URLCONF = "config.urls"
WSGI_APPLICATION = "config.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
AUTH_USER_MODEL = "games.Player"
AUTH_PASSWORD_VALIDATORS = [{"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"}]
TIME_ZONE = "UTC"
USE_I18N = False

# Static files are served from where they were installed, so there is no collectstatic step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["games.api.requests.TokenAuthentication"],
    "DEFAULT_PARSER_CLASSES": ["games.api.requests.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "games.api.describing.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "games.api.errors.handle",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Loopwright",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    # Choices stay where they are used, instead of becoming components that each need a name.
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enum_id_removal",
        "games.api.describing.introduce",
    ],
    # The docs page uses no outside host.
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None, "defaultModelsExpandDepth": 0},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    # A health check that fails while the service starts is no error.
    "filters": {
        "not_health": {
            "()": "django.utils.log.CallbackFilter",
            "callback": lambda each: "/healthz" not in (each.args or ()),
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "games": {"level": env.str("LOOPWRIGHT_LOG_LEVEL", "INFO").upper()},
        "django": {"handlers": [], "level": "ERROR"},
        "django.request": {"filters": ["not_health"]},
    },
}

# The database

_database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "loopwright.sqlite3"}
if env.str("DATABASE_URL", ""):
    _database = env.db_url("DATABASE_URL")
if "sqlite" in _database["ENGINE"]:
    _options = {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA journal_mode=WAL"}
else:
    # Prepared statements: planning a submission's queries costs PostgreSQL more than running them.
    _options = {"connect_timeout": 5, "server_side_binding": True, "prepare_threshold": 3}
    # These notice a dead server. games/services/work/locks.py has the server notice a dead client.
    _options |= {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3, "tcp_user_timeout": 60_000}
DATABASES = {
    "default": {
        **_database,
        "OPTIONS": _options | _database.get("OPTIONS", {}),
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
    }
}

# Celery. A message only wakes a worker, so none is retried, acknowledged late or answered: the sweep covers a loss.

CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_DEFAULT_QUEUE = "background"
CELERY_TASK_ROUTES = {
    "games.tasks.judge_level": {"queue": "live"},
    "games.tasks.score_board": {"queue": "live"},
    "games.tasks.sweep": {"queue": "live"},
    "games.tasks.help_with_lessons": {"queue": "live"},
}
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "games.tasks.sweep", "schedule": SWEEP_SECONDS, "options": {"expires": 10 * SWEEP_SECONDS}}
}
CELERY_BEAT_SCHEDULE_FILENAME = str(DATA_DIR / "beat-schedule")
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# This touches only tasks that are acknowledged late, but Celery warns at length unless it is on.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_MAX_MEMORY_PER_CHILD = 1024 * env.int("LOOPWRIGHT_WORKER_MEGABYTES", 450)
# Where workers start by spawn, as on macOS, each imports everything afresh, and Celery's 4 seconds are too few.
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 120
# Celery otherwise reconnects to the database for every task.
CELERY_DB_REUSE_MAX = 10_000

REDIS_URL = env.str("REDIS_URL", "")
if REDIS_URL:
    _timeouts = {"socket_timeout": 2, "socket_connect_timeout": 1}
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.redis.RedisCache",
            "LOCATION": REDIS_URL,
            "OPTIONS": _timeouts,
        }
    }
    CELERY_BROKER_URL = REDIS_URL
    if REDIS_URL.lower().startswith("rediss:"):
        # With no options, Kombu accepts any certificate. Any in the URL replace these, and redis-py's defaults check.
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    # Keeping a copy of each message until it is acknowledged would double the work of a worker's main process.
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {**_timeouts, "max_retries": 0, "ack_emulation": False}
    CELERY_WORKER_PREFETCH_MULTIPLIER = 1
else:
    _messages = DATA_DIR / "messages"
    _messages.mkdir(exist_ok=True)
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "config.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(_messages),
        "data_folder_out": str(_messages),
        "control_folder": str(DATA_DIR / "exchanges"),
        "polling_interval": 0.02,
    }
