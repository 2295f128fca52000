SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
CREATE SCHEMA gate;
COMMENT ON SCHEMA gate IS 'gate: where the sync stands';
CREATE TABLE gate.cursors (
    entity text NOT NULL,
    cursor text NOT NULL,
    synced_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE gate.definitions (
    digest text NOT NULL,
    items jsonb NOT NULL
);
CREATE TABLE gate.keys (
    entity text NOT NULL COLLATE pg_catalog."C",
    hash bigint NOT NULL
);
CREATE TABLE gate.local_ranges (
    sequence text NOT NULL,
    start bigint NOT NULL
);
CREATE TABLE gate.rounds (
    scope text NOT NULL,
    offered text NOT NULL,
    standing text NOT NULL
);
CREATE TABLE gate.status (
    is_only_row boolean DEFAULT true NOT NULL,
    as_of timestamp with time zone,
    succeeded_at timestamp with time zone,
    failed_at timestamp with time zone,
    error text,
    CONSTRAINT status_is_only_row_check CHECK (is_only_row)
);
CREATE TABLE gate.tracked (
    entity text NOT NULL,
    columns jsonb NOT NULL
);
CREATE TABLE gate.version (
    version integer NOT NULL
);
CREATE TABLE public.customers (
    id integer NOT NULL,
    full_name text NOT NULL,
    email text NOT NULL
);
CREATE SEQUENCE public.customers_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.customers_id_seq OWNED BY public.customers.id;
CREATE TABLE public.orders (
    id integer NOT NULL,
    customer_id integer NOT NULL,
    total numeric(8,2),
    note text
);
CREATE SEQUENCE public.orders_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.orders_id_seq OWNED BY public.orders.id;
CREATE TABLE public.schema_migrations (
    version integer NOT NULL
);
ALTER TABLE ONLY public.customers ALTER COLUMN id SET DEFAULT nextval('public.customers_id_seq'::regclass);
ALTER TABLE ONLY public.orders ALTER COLUMN id SET DEFAULT nextval('public.orders_id_seq'::regclass);
INSERT INTO gate.cursors VALUES ('customers', 'b-gggggggggggggjno-chbakcdpemkhcgpj-ibhliglfjnpaeeip', '2026-12-29 03:46:19.737428+00');
INSERT INTO gate.cursors VALUES ('orders', 'b-gggggggggggggjno-kmbflkhgndobomke-jalnphckjigdelin', '2026-12-29 03:46:19.737428+00');
INSERT INTO gate.cursors VALUES ('schema_migrations', 'b-gggggggggggggjno-pfnhnmgobhpjigap-fenoboeckjbndgjb', '2026-12-29 03:46:19.737428+00');
INSERT INTO gate.definitions VALUES ('ccfgdblbikpkfddf', '[{"id": "jgnhnoholndondji", "drop": "DROP TABLE public.customers;\n", "kind": "TABLE", "name": "customers", "needs": [], "table": {"links": [], "origin": "ggggggggggggkggl", "positions": {"id": 1, "email": 3, "full_name": 2}}, "create": "CREATE TABLE public.customers (\n    id integer NOT NULL,\n    full_name text NOT NULL,\n    email text NOT NULL\n);\n", "namespace": "public"}, {"id": "nbokgbncflhgfedj", "drop": "DROP SEQUENCE public.customers_id_seq;\n", "kind": "SEQUENCE", "name": "customers_id_seq", "needs": ["jgnhnoholndondji"], "table": null, "create": "CREATE SEQUENCE public.customers_id_seq\n    AS integer\n    START WITH 1\n    INCREMENT BY 1\n    NO MINVALUE\n    NO MAXVALUE\n    CACHE 1;\n", "namespace": "public"}, {"id": "fjhbgnaphlbaeoni", "drop": "", "kind": "SEQUENCE OWNED BY", "name": "customers_id_seq", "needs": ["nbokgbncflhgfedj"], "table": null, "create": "ALTER SEQUENCE public.customers_id_seq OWNED BY public.customers.id;\n", "namespace": "public"}, {"id": "ppojfhfomgpmpgjm", "drop": "DROP TABLE public.orders;\n", "kind": "TABLE", "name": "orders", "needs": [], "table": {"links": [{"parent": "customers", "columns": ["customer_id"], "parent_columns": ["id"]}], "origin": "ggggggggggggkghg", "positions": {"id": 1, "note": 4, "total": 3, "customer_id": 2}}, "create": "CREATE TABLE public.orders (\n    id integer NOT NULL,\n    customer_id integer NOT NULL,\n    total numeric(8,2),\n    note text\n);\n", "namespace": "public"}, {"id": "cocldnbkfcljeaki", "drop": "DROP SEQUENCE public.orders_id_seq;\n", "kind": "SEQUENCE", "name": "orders_id_seq", "needs": ["ppojfhfomgpmpgjm"], "table": null, "create": "CREATE SEQUENCE public.orders_id_seq\n    AS integer\n    START WITH 1\n    INCREMENT BY 1\n    NO MINVALUE\n    NO MAXVALUE\n    CACHE 1;\n", "namespace": "public"}, {"id": "gmiicdjhgpcablpe", "drop": "", "kind": "SEQUENCE OWNED BY", "name": "orders_id_seq", "needs": ["cocldnbkfcljeaki"], "table": null, "create": "ALTER SEQUENCE public.orders_id_seq OWNED BY public.orders.id;\n", "namespace": "public"}, {"id": "hbgkedjoongochgb", "drop": "DROP TABLE public.schema_migrations;\n", "kind": "TABLE", "name": "schema_migrations", "needs": [], "table": {"links": [], "origin": "ggggggggggggkghd", "positions": {"version": 1}}, "create": "CREATE TABLE public.schema_migrations (\n    version integer NOT NULL\n);\n", "namespace": "public"}, {"id": "ijcihbcnolbibifa", "drop": "ALTER TABLE public.customers ALTER COLUMN id DROP DEFAULT;\n", "kind": "DEFAULT", "name": "customers id", "needs": ["jgnhnoholndondji", "nbokgbncflhgfedj"], "table": null, "create": "ALTER TABLE ONLY public.customers ALTER COLUMN id SET DEFAULT nextval(''public.customers_id_seq''::regclass);\n", "namespace": "public"}, {"id": "jffccngiahhcinmb", "drop": "ALTER TABLE public.orders ALTER COLUMN id DROP DEFAULT;\n", "kind": "DEFAULT", "name": "orders id", "needs": ["cocldnbkfcljeaki", "ppojfhfomgpmpgjm"], "table": null, "create": "ALTER TABLE ONLY public.orders ALTER COLUMN id SET DEFAULT nextval(''public.orders_id_seq''::regclass);\n", "namespace": "public"}, {"id": "iiocnfblllbegbfn", "drop": "ALTER TABLE ONLY public.customers DROP CONSTRAINT customers_email_key;\n", "kind": "CONSTRAINT", "name": "customers customers_email_key", "needs": ["jgnhnoholndondji"], "table": null, "create": "ALTER TABLE ONLY public.customers\n    ADD CONSTRAINT customers_email_key UNIQUE (email);\n", "namespace": "public"}, {"id": "calnidbhomfofolb", "drop": "ALTER TABLE ONLY public.customers DROP CONSTRAINT customers_pkey;\n", "kind": "CONSTRAINT", "name": "customers customers_pkey", "needs": ["jgnhnoholndondji"], "table": null, "create": "ALTER TABLE ONLY public.customers\n    ADD CONSTRAINT customers_pkey PRIMARY KEY (id);\n", "namespace": "public"}, {"id": "fciaffmfekajaeme", "drop": "ALTER TABLE ONLY public.orders DROP CONSTRAINT orders_pkey;\n", "kind": "CONSTRAINT", "name": "orders orders_pkey", "needs": ["ppojfhfomgpmpgjm"], "table": null, "create": "ALTER TABLE ONLY public.orders\n    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);\n", "namespace": "public"}, {"id": "cahabhnhglbdenba", "drop": "ALTER TABLE ONLY public.schema_migrations DROP CONSTRAINT schema_migrations_pkey;\n", "kind": "CONSTRAINT", "name": "schema_migrations schema_migrations_pkey", "needs": ["hbgkedjoongochgb"], "table": null, "create": "ALTER TABLE ONLY public.schema_migrations\n    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);\n", "namespace": "public"}, {"id": "eclcpdglmfnehpga", "drop": "DROP INDEX public.orders_customer_id_idx;\n", "kind": "INDEX", "name": "orders_customer_id_idx", "needs": ["ppojfhfomgpmpgjm"], "table": null, "create": "CREATE INDEX orders_customer_id_idx ON public.orders USING btree (customer_id);\n", "namespace": "public"}, {"id": "mgidlmcmoefpiplj", "drop": "ALTER TABLE ONLY public.orders DROP CONSTRAINT orders_customer_id_fkey;\n", "kind": "FK CONSTRAINT", "name": "orders orders_customer_id_fkey", "needs": ["calnidbhomfofolb", "jgnhnoholndondji", "ppojfhfomgpmpgjm"], "table": null, "create": "ALTER TABLE ONLY public.orders\n    ADD CONSTRAINT orders_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES public.customers(id);\n", "namespace": "public"}]');
INSERT INTO gate.keys VALUES ('customers', 3647684041653542134);
INSERT INTO gate.keys VALUES ('customers', 5552773158495524678);
INSERT INTO gate.keys VALUES ('orders', 2656418172828340119);
INSERT INTO gate.keys VALUES ('orders', 5552773158495524678);
INSERT INTO gate.keys VALUES ('schema_migrations', 5552773158495524678);
INSERT INTO gate.local_ranges VALUES ('customers_id_seq', 1500000000);
INSERT INTO gate.local_ranges VALUES ('orders_id_seq', 1500000000);
INSERT INTO gate.rounds VALUES ('7376b2cbfa0ad26e', '{"offers":[{"entity":"customers","columns":{"id":"integer","email":"text","full_name":"text"},"generated":[],"not_null":["id","full_name","email"],"key":["id"],"mode":"changes","cursor":"b-gggggggggggggjie-chbakcdpemkhcgpj-ibhliglfjnpaeeip","large":false,"partitions":[],"is_ledger":false,"compared":[]},{"entity":"orders","columns":{"id":"integer","note":"text","total":"numeric(8,2)","customer_id":"integer"},"generated":[],"not_null":["id","customer_id"],"key":["id"],"mode":"changes","cursor":"b-gggggggggggggjie-kmbflkhgndobomke-jalnphckjigdelin","large":false,"partitions":[],"is_ledger":false,"compared":[]},{"entity":"schema_migrations","columns":{"version":"integer"},"generated":[],"not_null":["version"],"key":["version"],"mode":"changes","cursor":"b-gggggggggggggjie-pfnhnmgobhpjigap-fenoboeckjbndgjb","large":false,"partitions":[],"is_ledger":true,"compared":[]}],"definitions":"ccfgdblbikpkfddf","structure":null,"warnings":[]}', '{"bookmark":"gggggggggggggjno-faiocadgkafknbmp-ollfgpnpjmamkehc-fncddmcachhdilld-lpbbohgafmbkeacl-dccakckigmpkljoi-gggggggggggggggg","cursors":{"customers":"b-gggggggggggggjno-chbakcdpemkhcgpj-ibhliglfjnpaeeip","orders":"b-gggggggggggggjno-kmbflkhgndobomke-jalnphckjigdelin","schema_migrations":"b-gggggggggggggjno-pfnhnmgobhpjigap-fenoboeckjbndgjb"},"sequences":[{"name":"customers_id_seq","last":"gggggggggggggggi","is_called":true},{"name":"orders_id_seq","last":"gggggggggggggggj","is_called":true}],"tables":{"customers":{"key_sum":"nfaepnhjdihhfkjc","seal":"6812bc98b3108499"},"orders":{"key_sum":"nheceogloccmmmdd","seal":"83c32fb654ea1877"},"schema_migrations":{"key_sum":"kdgfmpckoenjhnkm","seal":"384d337256293235"}},"ledgers":null}');
INSERT INTO gate.status VALUES (true, '2026-12-29 03:46:19.737428+00', '2026-12-29 03:46:24.940865+00', '2026-12-29 03:46:12.505769+00', 'producer: policy.yaml:4: orders.gift has no rule. Add one, or run ''gate policy update''.');
INSERT INTO gate.tracked VALUES ('customers', '[["id", 1, "integer"]]');
INSERT INTO gate.tracked VALUES ('schema_migrations', '[["version", 1, "integer"]]');
INSERT INTO gate.tracked VALUES ('orders', '[["id", 1, "integer"]]');
INSERT INTO gate.version VALUES (2);
INSERT INTO public.customers VALUES (1, 'Signe Harrowcombe', 'tok_abnigwbwcpxewk@example.com');
INSERT INTO public.customers VALUES (2, 'Hollis Ploverhaven', 'tok_qpperkgzqhycis@example.com');
INSERT INTO public.customers VALUES (1500000000, 'Test One', 'one@staging.test');
INSERT INTO public.orders VALUES (3, 1, 7.25, 'Gift wrap, please');
INSERT INTO public.orders VALUES (1, 1, 44.00, 'Leave it with Hollis Ploverhaven next door');
INSERT INTO public.schema_migrations VALUES (1);
SELECT pg_catalog.setval('public.customers_id_seq', 1500000000, true);
SELECT pg_catalog.setval('public.orders_id_seq', 1500000000, false);
ALTER TABLE ONLY gate.cursors
    ADD CONSTRAINT cursors_pkey PRIMARY KEY (entity);
ALTER TABLE ONLY gate.definitions
    ADD CONSTRAINT definitions_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY gate.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (entity, hash);
ALTER TABLE ONLY gate.local_ranges
    ADD CONSTRAINT local_ranges_pkey PRIMARY KEY (sequence);
ALTER TABLE ONLY gate.rounds
    ADD CONSTRAINT rounds_pkey PRIMARY KEY (scope);
ALTER TABLE ONLY gate.status
    ADD CONSTRAINT status_pkey PRIMARY KEY (is_only_row);
ALTER TABLE ONLY gate.tracked
    ADD CONSTRAINT tracked_pkey PRIMARY KEY (entity);
ALTER TABLE ONLY gate.version
    ADD CONSTRAINT version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.customers
    ADD CONSTRAINT customers_email_key UNIQUE (email);
ALTER TABLE ONLY public.customers
    ADD CONSTRAINT customers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);
CREATE INDEX orders_customer_id_idx ON public.orders USING btree (customer_id);
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES public.customers(id);
