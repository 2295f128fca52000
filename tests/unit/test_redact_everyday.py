"""What everyday tools print, and code and manuals. «value|type» marks what must be replaced."""

import subprocess
import sys
from pprint import pformat

import pytest

from gate.redact import redact
from tests.unit.test_redact_formats import NO_SUMMARY, after, before

FRAMES = [
    "   id  first_name  ...  n   last_name\n0   1  «Vrenk Joss|name»  ...  1  «Dulgarroxy|name»\n",
    "            id  ...  plan\nlast_name       ...      \n«Dulgarroxy|name»   1  ...  gold\n",
    "id               1\ndob     «1988-04-12|dob»\nplan          gold\nName: 0, dtype: object\n",
    "0    «Dulgarro|name»\n1     «Krabbet|name»\nName: last_name, dtype: object\n",
    "                  0        1\nlast_name  «Dulgarro|name»  «Krabbet|name»\n"
    "plan           gold   silver\n",
    "  id  last_name      phone  plan\n   1  «Dulgarro|name»     «5550134|phone»  gold\n",
    'shape: (2,)\nSeries: \'last_name\' [str]\n[\n\t"«Dulgarro|name»"\n\t"«Krabbet|name»"\n]\n',
    "Rows: 2\n$ id        <i64> 1, 2\n$ last_name <str> '«Dulgarro|name»', '«Krabbet|name»'\n",
    "┏━━━━┳━━━━━━━━━━━━┓\n┃ id ┃ last_name  ┃\n┡━━━━╇━━━━━━━━━━━━┩\n"
    "│ 1  │ «Dulgarroxy|name» │\n└────┴────────────┘\n",
    "column_name,column_type,min,max\nlast_name,VARCHAR,«Dulgarro|name»,«Quozzle|name»\nplan,VARCHAR,a,z\n",
    "'id'|'last_name'\n1|«'Dulgarro'|name»\n",
    "     1\tid,last_name\n     2\t7,«Dulgarro|name»\n",
    "@@ -1,2 +1,2 @@\n id,last_name\n-7,«Dulgarro|name»\n+7,«Krabbet|name»\n",
]
NO_HEADER = [
    "[(1, '«Marisol|name»', '«Quintero|name»', '«mq@kestrel.io|email»', 'gold'), "
    "(2, '«Mark|name»', '«Dulgarro|name»', None, 'free'), (3, '«li|name»', None, None, 'Gold')]",
    "(7, '«Mark|name»', '«Baker|name»', 'Gold', '«mb@kestrel.io|email»')\n",
    "INFO row: (7, '«Ann|name»', '«O\\'Krabbet|name»', 3.5)\n",
    "[(0, 1, '«Marisol|name»', '«Quintero|name»') (1, 2, '«Ann|name»', '«Quill|name»')]\n",
    "[1, '«Ann|name»', '«Quill|name»', 'gold']\n[2, '«Mark|name»', '«Baker|name»', 'free']\n",
    '[\n  "«Quintero|name»",\n  null,\n  "«Nguyen|name»",\n  "«Dulgarro|name»"\n]\n',
    "[(1, '«Quintero|name»'), (2, '«Nguyen|name»'), (3, '«Dulgarro|name»')]\n",
    '1,«Marisol|name»,«Quintero|name»,gold\n2,"«Ann|name»",«Quill|name»,free\n',
    "«Quill|name»;«Ann|name»\r\n«Dulgarro|name»;«Marisol|name»\r\n",
    "7\t«Kowalski|name»\t«k@kestrel.io|email»\t12\t2024-01-02\n",
    "     1 | «Marisol|name» | «Quintero|name» | Austin\n     2 | «Ann|name» | «Quill|name» | Houston\n",
    "(1, 'Laptop', 'Active')\n(2, 'Mouse', 'Pending')\ncustomers:\n(1, '«Maria|name»', '«Garcia|name»')\n",
    "(1, '«Maria|name»', '«Garcia|name»', {'a': [1, ')']}, datetime.datetime(2024, 1, 2, tzinfo=zone(1)))\n",
    " 0 | «bob jones|name»\n 1 | «Maria Garcia|name»\n 2 | «James Smith|name»\n 3 | «Priya Patel|name»\n"
    " 4 | «de la Cruz|name»\n",
    "1,«Maria|name»,«Garcia|name»\n2,«Robert (Bob)|name»,«Smith|name»\n3,«अनिल|name»,«शर्मा|name»\n",
    "1|«MARIA|name»|«GARCIA|name»|USD\n2|«JAMES|name»|«DULGARRO|name»|EUR\n",
    '1,"«Garcia, Maria|name»"\n2,"«Smith, James|name»"\n3,"«Dulgarro, Vrenk|name»"\n',
    "Monthly report,,,\n,,,\n1,«Marisol|name»,«Quintero|name»,gold\n2,«Ann|name»,«Quill|name»,free\n",
    "1, «Marisol|name», «Quintero|name», gold\n2, «Ann|name», «Quill|name», free\n",
    "1,Margherita,9.5\n2,Pepperoni,11\n3,Carbonara,12\n",
    "[(1, 'Ford', 'Focus'), (2, 'Toyota', 'Yaris'), (3, 'Mercedes', 'Sprinter')]\n",
    "1,Austin,Texas\n2,Charlotte,North Carolina\n3,Madison,Wisconsin\n",
    "brand,units,2024\nFord,1,2\nFerrari,3,4\nSuzuki,5,6\n",
    '["January", "April", "May", "June", "August"]',
    "ROWS = [(1, 'Ann', 'Quill'), (2, 'Marisol', 'Quintero')]\n",
]
SQL = [
    "INSERT INTO `patients` (`last_name`, `ward`) VALUES ('«O''Krabbet|name»', 'B'), ('«Li|name»', 'C')\n",
    "PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\n"
    "CREATE TABLE members(id int, last_name varchar(40), plan varchar(10));\n"
    "INSERT INTO members VALUES(1,'«Dulgarro|name»','gold');\nCOMMIT;\n",
    "INFO Engine INSERT INTO t (id, last_name, plan) VALUES (?, ?, ?)\n"
    "INFO Engine [generated in 0.00011s] (9, '«Dulgarro|name»', 'gold')\n",
    "DEBUG Engine Col ('id', 'last_name')\nDEBUG Engine Row (2, '«Krabbet|name»')\n",
    """(0.000) SELECT "m"."id" FROM "m" WHERE ("m"."first_name" LIKE '«Tav%|name»' ESCAPE '\\' AND """
    """"m"."last_name" IN ('«Li|name»', '«Wu|name»')); alias=default\n""",
    r"""[{'sql': 'INSERT INTO "m" ("last_name", "plan") VALUES (\'«Dulgarro|name»\', \'gold\')'}]""",
    r"""[{'sql': 'SELECT "id" FROM "m" WHERE "last_name" IN (\'«Dulgarro|name»\')', 'time': '0.001'}]""",
    """('SELECT "id" FROM "members" AS "t1" WHERE ("t1"."last_name" = ?)', ['«Quozzle|name»'])\n""",
    "Seq Scan on members\n  Filter: ((last_name)::text = '«Dulgarro|name»'::text)\n",
]
RECORDS = [
    "<QuerySet [<Customer: «Vrenk Dulgarro|name»>]>\n",
    '1) "last_name"\n2) "«Dulgarro|name»"\n3) "plan"\n4) "gold"\n',
    "first_name\n«Vrenk|name»\ndob\n«1984-03-09|dob»\nplan\ngold\n",
    '"0","last_name","«Dulgarro|name»","plan","gold"\n',
    'a:1:{s:9:"last_name";s:5:"«Quill|name»";}',
    '{"field":"last_name","old":"«Quill|name»","new":"«Marsh|name»"}',
    '{"hits":[{"id":1,"type":"customer","name":"«Vrenk Dulgarro|name»"}]}',
    '[{"employee_id":1,"name":"«Vrenk Dulgarro|name»"}]',
    '{"msg":"receipt for «Vrenk Dulgarro|name»","user":{"id":1,"name":"«Vrenk Dulgarro|name»"}}',
    "Ask «Marisol Quintero|name» about QUINTERO_LIBRARY.\nowner «Quintero|name»\n",
    "channel,Last Name\nemail,«Quill|name»\nsms,«Wu|name»\n",
    "Connected.\nHow did you first hear about us?,surname\nradio,«Quill|name»\n",
    '<label>Surname</label><input name="last_name" value="«Dulgarro|name»"><input name="q" value="tea">',
    "last_name\n  Input should be a valid string [type=string_type, input_value=['«Dulgarro|name»'], "
    "input_type=list]\n",
    "Password: «(w8VhvNtS^|password»\nJob title: «Health and safety inspector|job_title»\n",
    '\x1b[34m"last_name"\x1b[0m: \x1b[32m"«Dulgarro|name»"\x1b[0m\n',
]
TALK = [
    "See also these commands, each of which has a page of its own.\n" * 4
    + "ocsp,\npasswd,\npkcs12,\npkey,\n",
    "token = base64.urlsafe_encode(digest)\n",
    ".. _ID Token: https://tools.example.org/html/rfc6749#section-3.2\n",
    "NOTICE TO USER: Carefully read the following legal agreement. BY\n",
    "0\t40\tCommon\nAA\t\tLatin\nA7BA\tA7BF\tLatin\n10000\t1000B\tOther\n",
    "def ask(prompt='Password: ', stream=None):\n",
    "\tpassword = utf8_to_utf16(value);\n",
    'static Module module = {\n    .m_name = "strings",\n};\n',
    'Descriptor(name="Rule", full_name="shop.v1beta.Rule")\n',
    "No description provided (generated by Swagger Codegen)\n",
    'echo "ERROR:  no home"\n\necho -n "Starting: "\nrun "$HOME"\n',
    "AS 'MODULE_PATHNAME','phone'\nLANGUAGE C;\n\nCREATE FUNCTION f (text,int) RETURNS text\n",
    "client = Client(api_key=api_key, max_tokens=4096)\n",
    'USERNAME="$(git config user.name)"\n',
    "login(\n    password=get_pass(user),\n    email=email or fallback,\n)\n",
    "CREATE TABLE customer (\n    first_name text NOT NULL,\n    email text,\n    active integer\n);\n",
    "Field\tType\tNull\nfirst_name\tvarchar(40)\tYES\nemail\tvarchar(60)\tYES\ndob\tdate\tYES\n",
    "Like email, but with more, and more\nfirst line, second part, third part\nthe build passed\n",
    " app/auth/password.py   |  14 ++\n app/orders/views.py    | 145 +++++\n 2 files changed\n",
    '{"errors":{"email":["has already been taken"],"password":["is too short (minimum is 8 characters)"]}}',
    '{"properties":{"email":{"type":"string","maxLength":254},"address":{"$ref":"#/schemas/Address"}}}',
    '{"properties":{"dob":{"anyOf":[{"type":"string"},{"type":"null"}],"title":"Dob"}}}',
    "[{'cid': 1, 'name': 'email', 'type': 'TEXT'}, {'cid': 2, 'name': 'phone', 'type': 'TEXT'}]\n",
    '{"dependencies":{"cookie":"^0.4.1","passport":"0.7.0"}}',
    "telnet\t\t23/tcp\nsmtp\t\t25/tcp\t\tmail\ntime\t\t37/tcp\t\ttimserver\nwhois\t\t43/tcp\t\tnicname\n",
    "auth.basic = { username: creds.username, password: creds.password }\n",
    "Run:\n   o conf username your_username\n   o conf password your_password\n     to log in\n",
    "CREATE TABLE servers (Db char(64) NOT NULL, Password char(64) NOT NULL);\n",
    '{"address": "0x00007fff5fbfeab0", "env": {"PWD": "/srv/app", "MAIL": "/var/mail/app"}}',
    "$ldap->bind($dn, password => $secret);\n",
    "host,p99,lat,tokens\nweb-0,762.690,392,7365\n",
    "last_name    3\nstreet       3\ndtype: int64\n",
    "FORMATS = {\n    'zip': (make_zipfile, [], \"ZIP file\"),\n}\n",
]


@pytest.mark.parametrize("case", FRAMES + NO_HEADER + SQL + RECORDS + TALK)
def test_only_the_marked_values_change(case):
    assert redact(before(case), pii=NO_SUMMARY).text == after(case)


@pytest.mark.parametrize("name", ["Vrenk Dulgarro", "VRENK DULGARRO", "Vrénk Dulgarro"])
@pytest.mark.parametrize("again", ["vrenk dulgarro", "dulgarro, vrenk", "Dulgarro", "vrenk_dulgarro"])
def test_a_name_goes_again_however_it_is_written(name, again):
    done = redact(f"id,full_name,note\n1,{name},x\n2,Test User,x\n\nTest run by {again} today\n")
    assert done.text.endswith("\nTest run by [PII:name] today\n")


def test_the_verdict_does_not_depend_on_the_order_of_a_set():
    rows = [(1, "Maria", "Garcia", ["a", "b"]), (2, "Wei", "Zhang", ["c"]), (3, "Priya", "Patel", ["d"])]
    code = f"from gate.redact import redact; print(redact({pformat(rows, width=20)!r}).text)"
    for seed in "1234":
        done = subprocess.run([sys.executable, "-c", code], env={"PYTHONHASHSEED": seed}, capture_output=True)
        assert done.stdout.count(b"[PII:name]") == 6


def test_the_pieces_of_a_row_that_a_newline_has_broken_all_go():
    rule = "+------+-----------+\n"
    text = f"{rule}| note | last_name |\n{rule}| a    | Li        |\n| b\nc | Dulgarro  |\n{rule}"
    done = redact(text)
    assert "Dulgarro" not in done.text
    assert done.summary.warnings == ["some rows do not line up with their header and are redacted whole"]


def test_without_names_only_the_id_and_the_times_of_a_person_stay():
    done = redact("INSERT INTO employees VALUES (7, 'Li', 91000, '2024-01-02 10:11:12');")
    assert done.text.endswith("(7, '[PII:unknown]', '[PII:unknown]', '2024-01-02 10:11:12');")


def test_duckdb_may_leave_columns_out_and_count_them_below():
    case = (
        "┌───────┬───┬────────────┐\n│  id   │ … │ last_name  │\n│ int32 │ … │  varchar   │\n"
        "├───────┼───┼────────────┤\n│     1 │ … │ «Dulgarroxy|name» │\n└───────┴───┴────────────┘\n"
        "  50 rows (40 shown)  4 columns\n"
    )
    assert redact(before(case), sql=["select id, email, dob, last_name from users"]).text == after(case)
