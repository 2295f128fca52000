"""Made-up people for an application's database. Each is noted, so that a test can look for them."""

import json
import re
from types import SimpleNamespace
from unicodedata import normalize

from faker import Faker

Faker.seed(7)
fake = Faker("en_US")
_ABROAD = [Faker("pl_PL"), Faker("de_DE"), Faker("es_MX")]
noted = []


def person():
    number = len(noted)
    names = _ABROAD[number // 5 % 3] if number % 5 == 4 else fake
    first, last = names.first_name(), names.last_name()
    login = re.sub(r"[^a-z0-9.]", "", normalize("NFKD", f"{first}.{last}{number}").lower())
    made = SimpleNamespace(
        first=first,
        last=last,
        name=f"{first} {last}",
        login=login,
        email=f"{login}@{fake.free_email_domain()}",
        street=fake.street_address(),
        city=fake.city(),
        state=fake.state_abbr(),
        postcode=fake.zipcode(),
        phone=fake.numerify(fake.random_element(["+141526#####", "+131226#####"])),
        secrets=[],
    )
    noted.append(made)
    return made


def save(folder):
    (folder / "people.json").write_text(json.dumps(list(map(vars, noted))))
