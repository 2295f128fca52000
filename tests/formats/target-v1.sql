SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
CREATE SCHEMA gate;
COMMENT ON SCHEMA gate IS 'gate: where the sync stands';
CREATE TABLE gate.cursors (
    entity text NOT NULL,
    cursor text NOT NULL,
    synced_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE gate.version (
    version integer NOT NULL
);
CREATE TABLE public.logs (
    line text
);
CREATE TABLE public.people (
    id integer NOT NULL,
    first_name text,
    street text,
    dob date,
    email text,
    login text,
    ssn bigint,
    pin integer,
    card text,
    note text,
    secret text,
    tier text,
    help_line text,
    profile jsonb
);
INSERT INTO gate.cursors VALUES ('people', 'a-gggggggggggggifn-eldpepfjfnkfgopo-ifdaabnnoglhhfod', '2026-12-25 22:04:23.454763+00');
INSERT INTO gate.version VALUES (1);
INSERT INTO public.people VALUES (1, 'Osric', '1622 Heronfell Way', '1964-09-24', 'tok_dlwfblzrnmlkfw@example.com', '~HFSNAaYzOO', 4218915, 3337, '4111 **** **** 1111', 'Call [PII:name]', NULL, 'free', 'desk 9', '{"kin": [{"who": "O***"}]}');
INSERT INTO public.people VALUES (2, 'Osric', '2984 Aspencroft Court', '1998-12-29', 'tok_faoqhnxbrqtjhh@example.com', '~mbObVpLfMj', 6787025, 7532, '4111 **** **** 1111', 'Call [PII:name]', NULL, 'free', 'desk 9', '{"kin": [{"who": "O***"}]}');
INSERT INTO public.people VALUES (3, 'Osric', '4983 Coppergarth Road', '1987-09-20', 'tok_tmchaevidnyevt@example.com', '~crMlHIsmsx', 5410840, 9230, '4111 **** **** 1111', 'Call [PII:name]', NULL, 'free', 'desk 9', '{"kin": [{"who": "O***"}]}');
ALTER TABLE ONLY gate.cursors
    ADD CONSTRAINT cursors_pkey PRIMARY KEY (entity);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT people_pkey PRIMARY KEY (id);
