from pathlib import Path

from base_settings import *  # noqa: F403
from base_settings import CONTEXT_PROCESSORS, MIDDLEWARE

_WAGTAIL = "contrib.forms contrib.redirects embeds sites users snippets documents images search admin"
_DJANGO = "admin auth contenttypes sessions messages staticfiles postgres"
INSTALLED_APPS = [
    "cms.home",
    *(f"wagtail.{name}" for name in _WAGTAIL.split()),
    *("wagtail", "modelcluster", "taggit"),
    *(f"django.contrib.{name}" for name in _DJANGO.split()),
]
MIGRATION_MODULES = {"home": "home_migrations"}  # makemigrations writes it into APP_FILES
ROOT_URLCONF = "cms.urls"
MIDDLEWARE += ["wagtail.contrib.redirects.middleware.RedirectMiddleware"]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [Path(__file__).with_name("templates")],
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": CONTEXT_PROCESSORS},
    }
]
WAGTAIL_SITE_NAME = "Journal"
WAGTAILADMIN_BASE_URL = "http://localhost"
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
