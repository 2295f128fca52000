"""Each format keeps its shape and loses its personal data. «value|type» marks what must be replaced."""

import re

import pytest

from gate.config.model import Pii
from gate.find.blocks import Incoming
from gate.redact import redact
from gate.redact.redactor import Redactor

MARK = re.compile(r"«([^«»]*)\|(\w+)»")
NO_SUMMARY = Pii(include_summary=False)

JSON = [
    '{"customers":{"cus_123":{"name":"«Al Li|name»","card1":{"number":"«1234|credit_card»"}}}}',
    '{"name":"«Al Li|name»","contact":{"email":"«m@example.com|email»"}}',
    '[{"id": 7, "full_name": "«Alice Johnson|name»", "email": "«alice@example.com|email»", "ok": true}]',
    '{"error":"duplicate user","email":"«alice@example.com|email»"}',
    '{"id":1,"first_name":"«Al|name»"}\n{"id":2,"first_name":"«Bo|name»"}\n',
    '{"first_name":"«Al|name»"}{"first_name":"«Bo|name»"} ["x"]',
    '\ufeff{\r\n  "FirstName": "«Zoë|name»",\r\n  "n": NaN\r\n}\r\n',
    'Connecting...\n{"first_name": "«Al|name»"}\nDone.\n',
    'HTTP/1.1 200 OK\r\nX-Api-Key: «abc123|auth_token»\r\nContent-Length: 9\r\n\r\n{"last_name":"«Li|name»"}',
    'data: {"first_name":"«Al|name»"}\n\ndata: {"first_name":"«Bo|name»"}\n\n',
    'Response: {\n  "address": {\n    "line1": "«1 Main St|address»"\n  },\n  "n": 1\n}\n',
    '{"columns":["id","full_name"],"rows":[[1,"«Al|name»"],[2,"«Bo|name»"]]}',
    '{"rows":[[1,"«Al|name»"],[2,"«Bo|name»"]],"columns":["id","full_name"]}',
    '{"a":{"headers":[{"name":"dob"},{"name":"sku"}],"data":[["«1984-03-09|dob»","x"]]}}',
    '{"manifest":{"schema":{"columns":[{"name":"id","type_name":"INT"},{"name":"full_name"}]}},'
    '"result":{"data_array":[["1","«Al|name»"],["2",null]]}}',
    '[{"rows":[],"columns":["sku"]},{"rows":[["«Al|name»"]],"columns":["surname"]},'
    '{"rows":[["x"]],"columns":["sku"]}]',
    '{"schema":{"fields":[{"name":"n"},{"name":"surname"}]},"rows":[{"f":[{"v":"1"},{"v":"«Li|name»"}]}]}',
    '{"headers":[["Accept","x"],["Authorization","«abc|auth_token»"]]}',
    '{"columns":[["surname","text",null]],"rows":[["«Li|name»"]]}',
    '{"values":[["sku","surname"],["a","«Li|name»"],["b","«Wu|name»"]]}',
    '[["sku","a"],["surname","«Li|name»"],["dob","«1984-03-09|dob»"]]',
    '{"full_name":{"0":"«Al|name»","1":"«Bo|name»"},"qty":{"0":1,"1":2}}',
    '{"address":{"line1":"«1 Main St|address»","tags":["«home|address»"],"main":true,"x":null}}',
    '{"Item":{"full_name":{"S":"«Al|name»"},"sku":{"S":"a"}}}',
    '[{"key":"surname","value":"«Li|name»"},{"key":"plan","value":"gold"},{"Value":"«x|dob»","Name":"dob"}]',
    r'{"body":"{\"first_name\":\"«Al|name»\",\"n\":1.10}"}',
    r'{"log":" body={\"first_name\": \"«Al|name»\"} sent"}',
    r'{"stdout":"id,surname\n1,«Li|name»\n"}',
    '{"«alice@example.com|email»":{"n":3}}',
    '{"note":"call «415-555-0132|phone»","memo":"paid with «4111 1111 1111 1111|credit_card»"}',
    '{"note":"Write to «alice@example.com|email» today.","u":"/a?to=«alice%40example.com|email»"}',
    '{"a":"«GB82WEST12345698765432|iban»","b":"«203.0.114.7|ip»","c":"«+61 412 345 678|phone»"}',
    '{"password":"«x|password»","address1":"«y|address»","postal_code":"«2000|address»"}',
    r'{"text":"ref\n«219-09-9999|ssn»"}',
    r'{"e\u006dail":"«nobody|email»"}',
    '{"body":"hi","customer":{"first":"«Alice|name»","email":"«alice@example.com|email»"}}',
    '{"customer":{"name":"«Al|name»"},"product":{"name":"Kettle"}}',
    '{"users":{"data":[{"name":"«Al|name»"}]}}',
    '[{"name":"«Al|name»","dob":"«1984|dob»"}]',
    '{"surname":"«Li|name»","surname":"«Wu|name»"}',
    '[{"id": 1, "surname": "«Li|name»"}, {"id": 2, "surn',
    'ice", "surname": "«Li|name»"}, {"id": 2, "surname": "«Wu|name»"}]',
    '{"surname":"«Li|name»","note":"cut sh\n{"surname":"«Wu|name»","sku":"a"}\n',
    '{"note": "a 5" disk", "surname": "«Li|name»",}',
    '{"note": "no end, "surname": "«Li|unknown»"}',
    "[{'id': 1, 'full_name': '«Al|name»', 'phone': None, 'ok': True, 'note': \"it's\"}]",
    "[Row(id=1, full_name='«Al|name»'), Row(id=2, full_name='«Bo|name»')]",
    "User(id=1, surname='«Li|name»', sku='a')",
    "[User(id=1, name='«Al|name»'), User(id=2, name='«Bo|name»')]",
    '{"author":"«Ann van Dyke|name»","owner":"acme","created_by":"«Lee, Ann|name»","title":"Blue Kettle"}',
    "{ _id: 1, surname: '«Li|name»', tags: [ 'a' ] }",
]
TABLES = [
    "id,full_name,sku\n1,«Alice Johnson|name»,a\n2,,b\n",
    "\ufeffId;Full Name;Betrag\r\n1;«Zoë|name»;1,5\r\n\r\n2;«Bo|name»;2\r\n",
    "Customer export\n\nid\tsurname\n1\t«Li|name»\n2\tNULL\n",
    "Report,,\nId,Surname,Sku\n1,«Li|name»,a\n,,\n2,«Wu|name»,b",
    "Email list, March\nId,Surname,Sku\n1,«Li|name»,a\n",
    'id,note,surname\n1,"a, ""b""\n\nc",«Li|name»\n2,5" disk,"«Wu, Jr|name»"\n',
    'id,data\n1,"{""surname"": ""«Li|name»""}"\n',
    "id, surname, sku\n1, «Li|name», a\n",
    "Customers\n=========\nid,surname\n1,«Li|name»\n",
    "n|address\n1|«1 Elm|address»\n«Boise, ID|unknown»\n2|«2 Oak|address»\n",
    "surname,kind,via\n«Li|name»,a,b\n«Wu|name»,Mobile,Email\n",
    "id,surname\n1,«Li|name»\nid,surname\n2,«Wu|name»\n",
    "id|surname|note\n1|«Li|name»|a\n{\n2|«Wu|name»|b\n",
    "sku|note|surname\n«a|unknown»|«email|unknown»\n«b|unknown»|«Li|unknown»\n",
    "surname\n«Li|name»\n\nid|dob\n1|«1984|dob»\n",
    "1st,2nd,3rd,surname\n1,2,3,«Li|name»\n",
    "surname,Status\n«Li|name»,ok\n",
    "username,Status\n«ann|username»,ok\n",
    "id,surname\r1,«Li|name»\r",
    "┌────────────┐\n│  surname   │\n│  varchar   │\n├────────────┤\n│ «Alice Ng12|name» │\n└────────────┘\n",
    "surname\n«Li|name»\n«Wu|name»\n",
    "code,surname\na,«Li|name»\ndob,«Wu|name»\ncode,«Ng|name»\n",
    "id  sku\n--  ---\n1   a  \nfull_name   id\n----------  --\n«Alice Ng12|name»  1 \n",
    "| id | sku |\n|----|-----|\n| 1  | a   |\n| surname |\n|---------|\n| «Li|name» |\n",
    "| sku | surname |\n|---|---|\n| a | «Li|name» |\n| -- | -- |\n| b | «Wu|name» |\n",
    "id,surname\n1,«Li|name»\nsku\tdob\na\t«1984|dob»\n",
    "id,surname\n1,«Li|name»\n-[ RECORD 1 ]--\nsurname | «Wu|name»\n",
    "Their email\n+------------+\n| surname    |\n+------------+\n| «Alice Ng12|name» |\n+------------+\n",
    "store,manager\nMain Street,«Jon Stephens|name»\nHigh Road,17\n",
    "attname,histogram_bounds\nfull_name,«{Al}|cell»\n",
    "Found:\n┌────────────┐\n│  surname   │\n│  varchar   │\n├────────────┤\n│ «Alice Ng12|name» │\n",
    "shape: (1, 3)\n┌───┬────────────┬───┐\n│ a ┆ surname    ┆ b │\n│ - ┆ ---        ┆ - │\n"
    "│ u ┆ str        ┆ u │\n╞═══╪════════════╪═══╡\n│ 1 ┆ «Alice Ng12|name» ┆ 2 │\n└───┴────────────┴───┘\n",
    'SET x = 1;\n\nCOPY public."Users" (id, "name") FROM stdin;\n1\t«Al|name»\n\\.\n\n--\n-- Data\n--\n\n'
    "COPY public.products (id, name) FROM stdin;\n1\tKettle\n\\.\n",
    "id,sku\n1,a\nid,last_name\n1,«Li|name»\n",
    "id,surname\n1,«Li|name»\n\nSku,Qty,Dob\na,1,«1984|dob»\n",
    "id,channel,surname\n1,email,«Li|name»\n2,sms,«Wu|name»\n",
    "user_id,meta_key,meta_value\n1,first_name,«Al|name»\n1,theme,dark\n",
    "gender,active\n«f|gender»,t\n",
    "id|surname\n1|«Li|name»\n(1 row)\n",
    "id|note|surname\n«1|unknown»|«a|unknown»|«b|unknown»|«Li|unknown»\n2|x|«Wu|name»\n(2 rows)\n",
    "id|address\n1|«1 Main St|address»\n\n«Springfield|unknown»\n2|«x|address»\n(2 rows)\n",
    " id | full_name  | sku \n----+------------+-----\n  1 | «Alice Ng12|name» | a|b\n(1 row)\n\nnext\n",
    " surname \n---------\n «Li|name»\n «Wu|name»\n(2 rows)\n",
    " note | full_name  | n \n------+------------+---\n 日|  | «Alice Ng12|name» | 1\n",
    "+----+------------+\n| id | full_name  |\n+----+------------+\n|  1 | «Alice Ng12|name» |\n"
    "|  2 | NULL       |\n+----+------------+\n+-----+\n| sku |\n+-----+\n| a   |\n+-----+\n",
    "┌────┬────────────┐\n│ id │ full_name  │\n├────┼────────────┤\n│ 1  │ «Alice Ng12|name» │\n"
    "└────┴────────────┘\nDone\n",
    "Found:\n\n| id | Surname | note |\n|---|:--|--:|\n| 1 | «Li|name» | a \\| b |\n\nThat is all.\n",
    "id  full_name   sku\n--  ----------  ---\n1   «Alice Ng12|name»  a b\n",
    "   id   full_name  sku\n0   1  «Alice Ng12|name»  a\n\nDone\n",
    "-[ RECORD 1 ]-----\nid        | 1\nfull_name | «Al|name»\nsku       | a\n\nnext\n",
    "id|1\nfull_name|«Al Ng|name»\n\nid|2\nfull_name|«Bo|name»\n",
    "full_name,«Alice Johnson|name»\ndob,«1984-03-09|dob»\nsku,a\n",
    "username|«alice|username»\ndob|«1984|dob»\n",
    "*************************** 1. row ***************************\n     id: 1\n"
    "address: «1 Main St|address»\n«Attn: Bob|address»\n    sku: a\n",
]
SHEETS = [
    "Salary report,,\r\nFirst name,Last name,SSN\r\n«Al|name»,«Li|name»,«219099999|ssn»\r\n",
    "Email list,,\n,,\nID,Last name,Dept\n1,«Li|name»,Sales\n",
    "Salary report,,\nGenerated 2024-01-02,,\nFor:,HR,\n,,\nID,Last name,Dept\n1,«Li|name»,Sales\n",
    "\ufeffPhone list;;\nVorname;Nachname;Team\n«Al|name»;«Li|name»;X\n",
    ",Customer emails,\nID,Last name,Dept\n1,«Li|name»,Sales\n",
    "Employee,,Job,\nFirst name,Last name,Dept,Salary\n«Al|name»,«Li|name»,Sales,«91000|salary»\n",
    "Contact,,Address,\nFirst name,Last name,Street,Dept\n«Al|name»,«Li|name»,«1 Elm|address»,Sales\n",
    "Staff list,\n,last_name\n0,«Li|name»\n",
    "Report,,\n2024,SSN,Team\n7,«219099999|ssn»,a\n",
    "Last name,Dept,\n«Li|name»,Email,\n",
    "sku,qty,note\na,1,x\n,,\nFirst name,Last name,Dept\n«Al|name»,«Li|name»,Sales\n",
    'Type,Last name,Note\n,,\nMobile,«Li|name»,"x\ny"\n',
    "Last name, How did you hear\n«Li|name», radio\n",
    "last_name,\n,\n«Li|name»,x\n",
    "Full Name\n«Al Li|name»\n",
    '"Social Security Number"\n«219099999|ssn»\n',
    "Customer Phone Number\n«5550134|phone»\n",
    "Customer emails\nid,last_name\n1,«Li|name»\n",
    'id,"Amount\r\n(USD)",last_name\r\n1,5,«Li|name»\r\n',
    'Export\n"First\nName";"Last\nName"\n«Al|name»;«Li|name»\n',
    'Salary report,\n"First\nName","Last\nName"\n«Al|name»,«Li|name»\n',
    "Pr\udce9nom;Stra\udcdfe\n«Al|name»;«Elm 1|address»\n",
    "Employee ID,Name,Department\n1,«Al Li|name»,Sales\n",
    "Name,«Al Li|name»\nDOB,«12/04/1987|dob»\nPhone,«5550134|phone»\n",
    "First name:;«Al|name»\nLast name:;«Li|name»\n",
    "Account Holder,«Al Li|name»\nDOB,«1/2/87|dob»\nCurrency,USD\nPeriod,Q3\n\nDate,What,Sum\n1/2/24,Tea,3\n",
    "Account Holder,«Al Li|name»,\nDOB,«1/2/87|dob»,\n,,\nDate,Payee name,Sum\n1/2/24,«Bo Wu|name»,3\n",
    "Last name,Contact\n«Li|name»,Email\n«Wu|name»,Phone\n",
]
TOLD_BY_LATER_ROWS = [
    "Staff list\r\n\r\nLast name\r\n«Li|name»\r\n«Wu|name»\r\n",
    "Field,Value\nName,«Al Li|name»\nDOB,«1/2/87|dob»\nManager,«Bo Wu|name»\n",
    "Bank,Acme\nAccount Holder,«Al Li|name»\nAccount Number,«1234|bank_account»\n",
]
TEXT = [
    "Full Name: «Alice Johnson|name»\nStatus: active\n",
    "       id = 1\nfull_name = «Al Ng|name»\n",
    'level=info first_name=«Al|name» last_name="«van Dyke|name»" took=3ms',
    "GET /find?surname=«Li|name»&page=2 HTTP/1.1",
    "first_name=«Al|name»&surname=«Li|name»&page=2",
    "Author: «Zoë van Dyke|name» <«zoe@example.com|email»>\n",
    'sent by "«Lee, ann|name»" <«a@example.com|email»> and «Bo Wu|name» <«b@example.com|email»>',
    "Manager: «Jon Stephens|name»\nOwner: root\n",
    '#<User id: 1, name: "«Al|name»">',
    "DB_PASSWORD=«hunter2|password»\nDB_PORT=5432\n",
    "customer:\n  name: «Al|name»\n  address:\n    line1: «1 Main St|address»\n  phones:\n"
    "  - «5550134|phone»\nproduct:\n  name: Kettle\n",
    "- **Surname**: «Li|name»\n",
    '<row><id>1</id><surname>«Li|name»</surname><field name="dob">«1984|dob»</field></row>',
    "Her email: «alice@example.com|email» is new",
    "from «2001:db8:2ca1::567:5673:23b5|ip» :: reach me at «415.555.0132|phone» (cell)",
    'ERROR:  duplicate key value violates unique constraint "users_email_key"\n'
    "DETAIL:  Key (email)=(«alice@example.com|email») already exists.\n",
    "DETAIL:  Key (a, b)=(«Al (x), 2|cell») conflicts with existing key (a, b)=(«Bo, 3|cell»).\n",
    'DETAIL:  Failing row contains («1, Al, 1 Main St\nHome, Town\n{"a": 1}, null|cell»).\n',
    'ERROR:  invalid input syntax for type integer: "«Al "x" Ng|cell»"\n',
    'ERROR:  invalid value "«Alic|cell»" for "YYYY"\n',
    'Error executing query: invalid input syntax for type integer: "«Al Ng|cell»"\n',
    "error: Key (nick)=(«Al|cell») already exists.\n",
    "Detail: Failing row contains («1, Al|cell»).",
    '{"detail": "Failing row contains («1, Al|cell»)."}',
    'ERROR:  invalid input syntax for type date: "«9 Elm\n\nid,sku\nOhio|cell»"\n[{"dob": "«1|dob»"}]\n',
    "DETAIL:  Failing row contains («1, 9 Elm\nHome, Town\nOhio|cell»).\nid,surname\n1,«Li|name»\n",
    "ERROR:  no such thing\nid,surname\n1,«Li|name»\n",
    'CONTEXT:  COPY users, line 1: "«1,Al|cell»"\n',
    "ERROR 1062 (23000) at line 1: Duplicate entry '«Al O'Ng|cell»' for key 'nick'\n",
]
UNCHANGED = [
    "With OpenSSL, the private key contains the\npublic key as well, so none needs to be\nmade apart.\n",
    "Invalid email address\ntry again\n",
    "user_id,name\n1,My project\n",
    "Gr\udcf6\udcdfe;Preis\n1;2\n",
    "",
    "\n\n",
    '{"a":12345678901234567.89,"b":123456789012345678901234567890,"c":1.10,"d":1e3,"a":2}',
    '{"tabId":512345678,"tabGroupId":2125550147}',
    '{"user_id":7,"at":"2024-03-01T10:11:12Z","t":"1647725122227","table_name":"a","product_name":"b"}',
    '{"license":"MIT","health":"green","card_type":"visa","email_verified":true,"cache_expiry":60}',
    '{"routing_key":"a","zip_file":"b","email":"","phone":null,"logo":"logo@2x.png"}',
    "git@github.com:a/b.git srv-a123456789bc 47223179-9330-4259-b66c-f2db26efb20c",
    "7,no,0.4111111111111111",
    "psql (PostgreSQL) 15.18\n",
    "Invalid email, try again\nSorry, that failed, twice\n",
    "[INFO] it's 10:11:12 [x] {y}\n",
    'ERROR:  relation "users" does not exist\nLINE 1: select email from users\n',
    'DETAIL:  Key (user_id)=(42) is not present in table "users".\n',
    " Column | Type \n--------+------\n email  | text\n phone  | text\n",
    "email,status\n",
    "[Product(id=1, name='Blue Kettle')] Product(id=2, name='Pot')",
]


def before(case):
    return MARK.sub(r"\1", case)


def after(case):
    return MARK.sub(r"[PII:\2]", case)


def in_pieces(text, size):
    pieces = iter([text[at : at + size] for at in range(0, len(text), size)])
    source = Incoming(read=lambda wait: next(pieces, ""))
    return "".join(Redactor().stream(source).redacted())


@pytest.mark.parametrize("case", JSON + TABLES + SHEETS + TOLD_BY_LATER_ROWS + TEXT + UNCHANGED)
def test_only_the_marked_values_change(case):
    result = redact(before(case), pii=NO_SUMMARY)
    assert result.text == after(case)
    assert result.summary.redacted == len(MARK.findall(case))


@pytest.mark.parametrize("case", JSON + TABLES + SHEETS + TEXT)
def test_a_second_pass_changes_nothing(case):
    assert redact(after(case)).text == after(case)


@pytest.mark.parametrize("size", [1, 7])
@pytest.mark.parametrize("case", JSON + TABLES + SHEETS + TEXT + UNCHANGED)
def test_it_does_not_matter_how_the_text_arrives(case, size):
    assert in_pieces(before(case), size) == after(case)


@pytest.mark.parametrize("row", ["Zelda|Quill|ID", "Quill|email|phone"])
@pytest.mark.parametrize("above", ["", "Ann|Lee|OH\n"])
def test_a_row_with_words_like_column_names_is_no_header(above, row):
    text = redact(f"{above}{row}\nBo|Wu|TX\n", sql=["select * from users"]).text
    assert "Quill" not in text and "Wu" not in text


@pytest.mark.parametrize(
    "text",
    [
        "First name,\nQuill,Mobile\n",
        "First name,,Last name\nAl,Mobile,Quill\n",
        'Note\tlast_name\tType\n"x\ny"\t\t\n\tQuill\tSales\n',
        "Phone list,,\nTeam,Last name,Floor\na,Quill,1\n",
        "Last name,Channel,Type\nQuill,Email,Mobile\n",
    ],
)
def test_a_line_that_may_be_a_header_or_a_row_is_treated_as_both(text):
    assert "Quill" not in redact(text).text


@pytest.mark.parametrize("heading", ["Team", "2024"])
def test_a_surname_like_a_label_does_not_turn_a_table_into_labels(heading):
    text = redact(f"Last name,{heading}\nStreet,a\nQuill,b\nWu,c\n").text
    assert not any(name in text for name in ("Street", "Quill", "Wu"))


@pytest.mark.parametrize("sql", ["select * from orders", "select id, last_name from orders"])
@pytest.mark.parametrize(
    "case",
    [
        'Query result:\n[{"id":1,"last_name":"«Li|name»"}]',
        "Found 1 row:\n\n| id | last_name |\n|---|---|\n| 1 | «Li|name» |\n",
        '<rows>\n[{"id":1,"last_name":"«Li|name»"}]\n</rows>\n',
        '«Here is the result.|unknown»\n[{"id":1,"last_name":"«Li|name»"}]',
    ],
)
def test_a_querys_result_survives_the_words_around_it(case, sql):
    assert redact(before(case), sql=[sql]).text == after(case)


def test_a_cell_does_not_pass_for_the_words_above_a_result():
    text = redact('Ann Lee:\n["Bo Ray"]\n', sql=["select full_name from users"]).text
    assert text == "[PII:name]\n[PII:name]\n"
