from pgdumplib.models import Entry

from gate_bus.sync.producer.schema.attachments import with_separate_attachments

PARENT = Entry(1, desc="TABLE", defn='CREATE TABLE s."a;b" ();\n', drop_stmt='DROP TABLE s."a;b";\n')
CREATE = (
    """CREATE TABLE s.c (\n    n text DEFAULT ';\nALTER TABLE ONLY s."a;b" ATTACH PARTITION x;\n'\n);\n"""
)
ATTACH = """ALTER TABLE ONLY s."a;b" ATTACH PARTITION s.c FOR VALUES IN ('it''s;\n');\n"""
REST = "ALTER TABLE ONLY s.c REPLICA IDENTITY FULL;\n"


def partition(text):
    return Entry(2, desc="TABLE", tag="c", defn=text, drop_stmt="DROP TABLE s.c;\n", dependencies=[1])


def test_an_attachment_in_its_tables_entry_gets_one_of_its_own():
    parent, table, attachment = with_separate_attachments([PARENT, partition(CREATE + ATTACH + REST)])
    assert (parent, table) == (PARENT, partition(CREATE + REST))
    assert (attachment.desc, attachment.tag, attachment.defn) == ("TABLE ATTACH", "c", ATTACH)
    assert (attachment.dependencies, attachment.drop_stmt) == ([1, 2], "")


def test_the_archive_of_a_later_release_stays_as_it_is():
    entries = [PARENT, partition(CREATE), Entry(3, desc="TABLE ATTACH", defn=ATTACH, dependencies=[1, 2])]
    assert list(with_separate_attachments(entries)) == entries
