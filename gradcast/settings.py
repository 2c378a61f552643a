"""Settings for both ways to run. docs/settings.md lists the environment variables."""

from datetime import timedelta
from ipaddress import ip_network
from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

from gradcast.home import data_folder, own_key

env = environ.Env()

HOME = data_folder()
_PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and fixtures/ inside the package; a checkout has them beside it.
RESOURCES = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

DEBUG = env.bool("GRADCAST_DEBUG", False)
# A key that a container made for itself would be lost with it, and unknown to the others.
if env.bool("GRADCAST_PRODUCTION", False):
    for _name in ("GRADCAST_SECRET_KEY", "GRADCAST_ENCRYPTION_KEY"):
        if not env.str(_name, ""):
            raise ImproperlyConfigured(f"Set {_name}. In production no key is made for you.")
    if DEBUG:
        raise ImproperlyConfigured("GRADCAST_DEBUG would show students' data. Turn it off.")
SECRET_KEY = env.str("GRADCAST_SECRET_KEY", "") or own_key(HOME / "secret.key")
ENCRYPTION_KEY = env.str("GRADCAST_ENCRYPTION_KEY", "") or own_key(HOME / "encryption.key")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += [each.strip() for each in env.list("GRADCAST_HOSTS", default=[])]

if env.bool("GRADCAST_HTTPS", False):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^(health|ready|metrics)/$"]
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
SILENCED_SYSTEM_CHECKS = [
    "security.W021",  # Browsers preload HSTS for a whole domain, which is the university's to ask.
    "axes.W006",  # See gradcast.accounts.lockout.no_address.
]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "script-src": ["'self'"],
        "style-src": ["'self'", "'unsafe-inline'"],  # Bars get their widths by attribute.
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

DATABASES: dict[str, dict[str, Any]]
if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db_url() | {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}}
else:
    DATABASES = {
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "gradcast.sqlite3"}
    }
if DATABASES["default"]["ENGINE"].endswith("postgresql"):
    # By default, a server that has vanished would be waited for for hours.
    _PATIENCE = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 5}
    DATABASES["default"]["OPTIONS"] = _PATIENCE | DATABASES["default"].get("OPTIONS", {})
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # A deferred transaction that reads and then writes fails at once if another wrote first.
        "transaction_mode": "IMMEDIATE",
        "timeout": 120,
        # secure_delete: an erased student must not linger in the file's free pages.
        "init_command": "PRAGMA cache_size=-65536;PRAGMA temp_store=MEMORY;PRAGMA secure_delete=ON",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = env.str("REDIS_URL", "")
RUN_LEASE_SECONDS = env.float("GRADCAST_LEASE_SECONDS", 45)
# Folds that would take less than this are not worth sending to other workers.
SHARED_FROM_SECONDS = env.float("GRADCAST_SHARED_FROM_SECONDS", 3)

INSTALLED_APPS = [
    "gradcast",
    "graduates",
    "courses",
    "employment",
    "mining",
    "postings",
    "partnerships",
    "gradcast.admin_site.RecordsAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

# The foundation knows the apps by dotted name only.
IMPORTERS = {
    "graduates": "graduates.importers.roster.GraduatesImporter",
    "grades": "courses.importer.GradesImporter",
    "awards": "graduates.importers.awards.AwardsImporter",
    "outcomes": "employment.importers.outcomes.OutcomesImporter",
    "summary": "employment.importers.summary.SummaryImporter",
    "postings": "postings.importer.PostingsImporter",
    "partnerships": "partnerships.importing.importer.PartnershipsImporter",
}
STUDIES = {
    "employment": "mining.studies.employment.EmploymentStudy",
    "graduation": "mining.studies.graduation.GraduationStudy",
    "curriculum": "mining.studies.curriculum.CurriculumStudy",
    "partnerships": "partnerships.study.PartnershipStudy",
    "table": "mining.studies.uploaded.TableStudy",
}
REPORTS = {
    "placement": "employment.reports.placement.PlacementReport",
    "expected": "mining.reports.expected.ExpectedReport",
    "destinations": "employment.reports.destinations.DestinationsReport",
    "associations": "employment.reports.associations.AssociationsReport",
    "hindsight": "mining.reports.hindsight.HindsightReport",
    "graduation": "mining.reports.graduation.GraduationReport",
    "quality": "employment.reports.quality.QualityReport",
}
# Each is asked once a day for the jobs that are due.
DAILY_JOBS = [
    "mining.jobs.due_withdrawals",
    "employment.snapshots.due_snapshots",
    "mining.digest.due_digests",
    "graduates.erasing.due_file_deletions",
    "graduates.retention.due_passes",
    "mining.retraining.due_retrainings",
    "postings.collecting.jobs.due_collections",
    "postings.indexing.due_indexing",
    "postings.surveys.due_reminders",
]
# Each adds its own synthetic records to a demo, once the students are there.
DEMO_FILLERS = ["postings.demo.fill", "partnerships.demo.fill"]

# Empty for none, "default", or the name or folder of a model. It needs the `semantic` extra.
SENTENCE_MODEL = env.str("GRADCAST_SENTENCE_MODEL", "")
# Private networks from which career pages may be collected all the same.
COLLECTING_NETWORKS = [
    ip_network(each.strip()) for each in env.list("GRADCAST_COLLECTING_NETWORKS", default=[])
]
COLLECTING_PAUSE_SECONDS = 1.0

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "gradcast.middleware.guard_request",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "gradcast.middleware.speak_own_language",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "gradcast.middleware.ExplainRefusals",
    "axes.middleware.AxesMiddleware",
]
# The form that edits a scheme has nine fields for each of up to 500 indicators.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5_000
ROOT_URLCONF = "gradcast.urls"
WSGI_APPLICATION = "gradcast.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [RESOURCES / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "gradcast.installation.template_context",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.static",
                "gradcast.templatetags.display",
            ],
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # No collectstatic step, from a checkout or a wheel.

AUTH_USER_MODEL = "gradcast.Account"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
SESSION_COOKIE_AGE = round(env.float("GRADCAST_SESSION_HOURS", 12) * 3600)
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AXES_FAILURE_LIMIT, AXES_COOLOFF_TIME = 10, timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_USERNAME_CALLABLE = "gradcast.accounts.lockout.counted_name"
AXES_CLIENT_IP_CALLABLE = "gradcast.accounts.lockout.no_address"
AXES_LOCKOUT_CALLABLE = "gradcast.accounts.lockout.locked_out"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False

OIDC_ISSUER = env.str("GRADCAST_OIDC_ISSUER", "")
OIDC_CLIENT_ID = env.str("GRADCAST_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = env.str("GRADCAST_OIDC_CLIENT_SECRET", "")
OIDC_CLAIM = env.str("GRADCAST_OIDC_CLAIM", "") or "email"
TAKES_PASSWORDS = not (OIDC_ISSUER and env.bool("GRADCAST_OIDC_ONLY", False))
if OIDC_ISSUER and not (OIDC_CLIENT_ID and OIDC_CLIENT_SECRET):
    raise ImproperlyConfigured("Set GRADCAST_OIDC_CLIENT_ID and GRADCAST_OIDC_CLIENT_SECRET too.")

# Requests a minute, for each account and web process.
API_RATE = env.int("GRADCAST_API_RATE", 20_000)
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}
METRICS_TOKEN = env.str("GRADCAST_METRICS_TOKEN", "")

INSTITUTION = env.str("GRADCAST_INSTITUTION", "")
# Where people reach the site, for links in email.
SITE_URL = env.str("GRADCAST_URL", "").rstrip("/")
SENDS_MAIL = bool(env.str("GRADCAST_EMAIL_URL", ""))
if SENDS_MAIL:
    vars().update(env.email_url("GRADCAST_EMAIL_URL"))
    DEFAULT_FROM_EMAIL = env.str("GRADCAST_EMAIL_FROM", "")
    if not DEFAULT_FROM_EMAIL:
        raise ImproperlyConfigured("Set GRADCAST_EMAIL_FROM to the address that mail is sent from.")
    EMAIL_TIMEOUT = 20

LANGUAGE_CODE = "en-gb"
LANGUAGES = [("en-gb", "English"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LOCALE_PATHS = [_PACKAGE / "locale"]
TIME_ZONE = env.str("GRADCAST_TIME_ZONE", "UTC")
USE_TZ = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "gradcast.accounts.access.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["gradcast.accounts.access.IsFullAdmin"],
    "DEFAULT_THROTTLE_CLASSES": ["gradcast.rate_limits.AccountThrottle"],
    "DEFAULT_RENDERER_CLASSES": ["gradcast.api.rendering.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "gradcast.api.paging.Paging",
    "DEFAULT_SCHEMA_CLASS": "gradcast.api.schema.SchemaWithErrors",
    "EXCEPTION_HANDLER": "gradcast.api.errors.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Gradcast API",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "ENUM_NAME_OVERRIDES": {
        "Algorithm": "mining.learners.LEARNER_NAMES",
        "RunState": "gradcast.runs.models.RunState",
        "ImportState": "gradcast.importing.models.ImportState",
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "logging.Formatter" if DEBUG else "gradcast.logs.Discreet",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "axes": {"level": "ERROR"},
    },
}
