"""Prints, as JSON, what Django's own validation has against the saved records, and who cannot log in."""

import json
from collections import Counter

import django
from django.apps import apps
from django.conf import settings
from django.contrib.auth import get_user_model, hashers
from django.core.exceptions import ValidationError
from django.db.models import FileField
from PIL import Image


def put_up_files(record):
    """A sync copies no uploads, so a blank picture stands in wherever a masked name points to none."""
    for field in record._meta.fields:
        if isinstance(field, FileField) and (file := getattr(record, field.name)):
            path = settings.MEDIA_ROOT / file.name
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                Image.new("RGB", (640, 480)).save(path, "PNG")


django.setup()
faults = Counter()
for model in apps.get_models():
    for record in model._base_manager.all():
        put_up_files(record)
        try:
            record.full_clean()
        except ValidationError as invalid:
            faults.update(f"{model._meta.label}.{field}" for field in invalid.message_dict)
        except Exception as error:  # a clean() that cannot read its own record
            faults[f"{model._meta.label}: {type(error).__name__}"] += 1
stored = set(get_user_model().objects.values_list("password", flat=True))
refused = [text.split("$")[0] for text in stored if not hashers.check_password("staging", text)]
print(json.dumps({"faults": faults, "refused": refused}))
