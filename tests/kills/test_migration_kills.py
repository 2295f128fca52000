"""A consumer that is killed at any statement of a migration leaves the old copy or the new one."""

import itertools
import multiprocessing
import os
import signal

import psycopg

from tests.integration.test_sync_migrations import keep_everything, shop
from tests.rig import rows

MIGRATION = """
ALTER TABLE shops RENAME code TO slug; ALTER TYPE state ADD VALUE 'void'; DROP TABLE marks;
CREATE TABLE events_3 PARTITION OF events FOR VALUES FROM (30) TO (40);
INSERT INTO shops (slug) VALUES ('c')"""
CONTENTS = "SELECT s::text FROM shops s UNION SELECT o::text FROM orders o UNION SELECT e::text FROM events e"


def consume_until(rig, last):
    """Dies just after its `last` statement in the target."""
    execute, count = psycopg.Cursor.execute, itertools.count(1)
    target = psycopg.conninfo.conninfo_to_dict(rig.target)["dbname"]

    def counted(cursor, *arguments, **settings):
        result = execute(cursor, *arguments, **settings)
        if cursor.connection.info.dbname == target and next(count) == last:
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    psycopg.Cursor.execute = counted
    rig.consume(keep_local=True)


def test_a_kill_at_each_statement_of_a_migration(either):
    rig = shop(either)
    rig.start("producer", "--workers", 24, "--patience", 0.5, environment=rig.producer_environment)
    rig.consume(keep_local=True)
    [(own,)] = rows(rig.target, "INSERT INTO shops (code) VALUES ('own') RETURNING shops::text")

    def copy():
        return rig.schemas()[1], set(rows(rig.target, CONTENTS))

    old = copy()
    rig.migrate(MIGRATION)
    keep_everything(rig)
    new = rig.schemas()[0], {*rows(rig.source, CONTENTS), (own,)}
    for last in itertools.count(1):
        consumer = multiprocessing.get_context("fork").Process(target=consume_until, args=(rig, last))
        consumer.start()
        consumer.join()
        if consumer.exitcode != -signal.SIGKILL:
            break
        assert copy() in (old, new), f"killed after statement {last}"
    print(f"{last - 1} kills")
    assert consumer.exitcode == 0 and last > 50 and copy() == new
