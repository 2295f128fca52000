"""Django accounts for the made-up people."""

from functools import cache

from django.contrib.auth import get_user_model, hashers
from people import fake, noted


def account(who, **fields):
    """Accounts take Django's hashers in turn, as in a project that has changed its own over the years."""
    who.secrets.append(hashed := _hashes()[len(noted) % len(_hashes())])
    details = {"username": who.login, "email": who.email, "first_name": who.first, "last_name": who.last}
    return get_user_model().objects.create(**details | fields, password=hashed)


@cache
def _hashes():
    made = [hashers.make_password(fake.password(), hasher=one.algorithm) for one in hashers.get_hashers()]
    return [*made, hashers.make_password(None)]
