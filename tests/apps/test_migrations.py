"""A copy of Oscar follows five migrations that makemigrations writes, and keeps a tester's rows."""

import shutil

from tests.apps.applications import OSCAR, DjangoProject
from tests.apps.copies import Copy
from tests.rig import rows, until

# The first adds columns, the second a table, the third renames, the fourth retypes and constrains,
# and the fifth drops a column and renames a table. The fourth adds a table too, for a many-to-many field.
RELEASES = range(1, 6)
LEDGER = "SELECT app, name FROM django_migrations ORDER BY id"
ORDERS = "SELECT id, number FROM order_order WHERE user_id IS DISTINCT FROM %s ORDER BY id"


class Fork(DjangoProject):
    """The shop with an order app of its own, as Oscar's users customise it."""

    def __init__(self, folder):
        super().__init__("shop")
        self.folder, self.release = folder, 0
        OSCAR.manage("dbname=none", "oscar_fork_app", "order", "forks", cwd=folder)
        (folder / "forks/__init__.py").touch()

    def environment(self, url):
        usual = super().environment(url)
        return usual | {
            "PYTHONPATH": f"{usual['PYTHONPATH']}:{self.folder}",
            "DJANGO_SETTINGS_MODULE": "shop.fork_settings",
            "APP_RELEASE": str(self.release),
        }

    def deploy(self, release, url):
        self.release = release
        shutil.copy(self.sources / "shop/releases.py", self.folder / "forks/order/models.py")
        self.manage(url, "makemigrations", "order", input="y\n" * 5)  # yes, it was renamed
        self.manage(url, "migrate")


def test_a_copy_follows_five_migrations(rig, gate, tmp_path):
    copy, shop = Copy(OSCAR, rig, gate), Fork(tmp_path)
    follower = rig.start(
        "copy",
        "--follow",
        "--keep-local",
        "--interval",
        2,
        environment=copy.environment,
        log=tmp_path / "log",
    )

    def caught_up(query, *values):
        assert follower.poll() is None, (tmp_path / "log").read_text()
        return rows(rig.source, query, values) == rows(rig.target, query, values)

    until(lambda: follower.poll() or rows(rig.target, "SELECT to_regclass('auth_user')") != [(None,)], 600)
    assert caught_up(LEDGER)
    shop.call(copy.url, "tester", "sign_up_and_order")
    [(tester,)] = rows(rig.target, "SELECT id FROM auth_user WHERE username = 'tester'")

    for release in RELEASES:
        ledger = rows(rig.source, LEDGER)
        shop.deploy(release, rig.source)
        assert len(rows(rig.source, LEDGER)) == len(ledger) + 1
        shop.call(rig.source, "tester", "trade")
        assert rows(rig.target, LEDGER) == ledger  # it waits for the rules
        copy.gate("policy", "update")
        until(lambda: caught_up(LEDGER) and caught_up(ORDERS, tester), 300)
        shop.manage(copy.url, "migrate", "--check")
        shop.call(copy.url, "tester", "find_own_order")
        source, target = rig.schemas()
        assert target == source

    assert rows(rig.target, "SELECT count(*) FROM order_invitation") == [(4,)]
    assert copy.leaks() == []
