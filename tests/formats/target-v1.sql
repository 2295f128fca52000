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
INSERT INTO gate.cursors VALUES ('people', 'a-gggggggggggggifn-eldpepfjfnkfgopo-koakambjnpcdkdpn', '2026-12-25 21:56:50.532607+00');
INSERT INTO gate.version VALUES (1);
INSERT INTO public.people VALUES (1, 'Thea', '1381 Cinderstead Court', '1983-01-17', 'tok_bfsidqhmrwsmhx@example.com', '~HVzTEJeDmf', 4218915, 7382, '4111 **** **** 1111', 'Call [PII:name]', NULL, 'free', 'desk 9', '{"kin": [{"who": "O***"}]}');
INSERT INTO public.people VALUES (2, 'Thea', '8785 Elderbeck Avenue', '1999-11-24', 'tok_irkfjmeiwugtkm@example.com', '~hVOdbRgyso', 6787025, 3023, '4111 **** **** 1111', 'Call [PII:name]', NULL, 'free', 'desk 9', '{"kin": [{"who": "O***"}]}');
INSERT INTO public.people VALUES (3, 'Thea', '3124 Dapplemere Avenue', '1987-06-18', 'tok_lufqodzbqcxovt@example.com', '~HHYAdPqLvG', 5410840, 4072, '4111 **** **** 1111', 'Call [PII:name]', NULL, 'free', 'desk 9', '{"kin": [{"who": "O***"}]}');
ALTER TABLE ONLY gate.cursors
    ADD CONSTRAINT cursors_pkey PRIMARY KEY (entity);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT people_pkey PRIMARY KEY (id);
