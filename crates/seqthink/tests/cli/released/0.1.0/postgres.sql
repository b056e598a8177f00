
\restrict fixture

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA seqthink;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE seqthink.chains (
    key bigint NOT NULL,
    project bigint NOT NULL,
    updated_at bigint DEFAULT 0 NOT NULL,
    period bigint GENERATED ALWAYS AS ((updated_at >> 16)) STORED,
    id text NOT NULL COLLATE pg_catalog."C",
    name bytea,
    continues text,
    head text NOT NULL
)
WITH (fillfactor='70');
ALTER TABLE ONLY seqthink.chains ALTER COLUMN name SET STATISTICS 0;
ALTER TABLE ONLY seqthink.chains ALTER COLUMN head SET STATISTICS 0;

ALTER TABLE seqthink.chains ALTER COLUMN key ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME seqthink.chains_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE seqthink.documents (
    project bigint NOT NULL,
    count bigint NOT NULL
);

CREATE TABLE seqthink.entries (
    place bigint NOT NULL,
    number bigint,
    entry text NOT NULL
);
ALTER TABLE ONLY seqthink.entries ALTER COLUMN entry SET STATISTICS 0;

CREATE TABLE seqthink.marks (
    kind bigint NOT NULL,
    subject bigint NOT NULL,
    place bigint NOT NULL,
    project bigint NOT NULL,
    at bigint NOT NULL,
    number bigint,
    serial bigint,
    label bytea NOT NULL
);
ALTER TABLE ONLY seqthink.marks ALTER COLUMN label SET STATISTICS 0;

CREATE TABLE seqthink.projects (
    key bigint NOT NULL,
    id bytea NOT NULL,
    label bytea NOT NULL,
    dead_ends bigint DEFAULT 0 NOT NULL
);

ALTER TABLE seqthink.projects ALTER COLUMN key ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME seqthink.projects_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE seqthink.search (
    posting bigint NOT NULL,
    terms text[] NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY seqthink.search ALTER COLUMN terms SET STATISTICS 0;

CREATE TABLE seqthink.store (
    version bigint NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL
);

CREATE TABLE seqthink.tokens (
    hash bytea NOT NULL,
    id bytea NOT NULL,
    project bytea NOT NULL,
    label bytea NOT NULL,
    agent bytea,
    read_only boolean NOT NULL,
    created_at bigint NOT NULL
);

CREATE TABLE seqthink.unindexed (
    place bigint NOT NULL
)
WITH (vacuum_truncate='false');

COPY seqthink.chains (key, project, updated_at, id, name, continues, head) FROM stdin;
1	1	1799070825791	ch_f8a85417fcee7cf8	\\x75706c6f616473	\N	{"title":"Large uploads fail","status":"concluded","last":9,"steps":6,"conclusions":1,"tool_calls":1,"highest_number":5,"total":5,"created_at":"2027-01-04T13:53:45.784Z","updated_at":"2027-01-04T13:53:45.791Z","main":[1,8],"branches":[{"id":"chunks","from":3,"span":[4,4]}],"authors":[{"author":"example-agent","position":8,"digest":"7e43a7c9f7bf365c","branch":null}],"last_phase":"tool_call","last_tool":{"step":6,"success":true,"millis":0,"mocked":true}}
2	1	1799070825792	ch_b037e0ad266dffd2	\N	4ec234b9-d4b9-461a-bb23-adbd94849504	{"title":"It is deployed.","status":"finished","last":1,"steps":1,"conclusions":0,"tool_calls":0,"highest_number":1,"total":1,"created_at":"2027-01-04T13:53:45.792Z","updated_at":"2027-01-04T13:53:45.792Z","main":[1,1],"branches":[],"authors":[{"author":"example-agent","position":1,"digest":"c1e6d9151f30b74d","branch":null}],"last_phase":"thinking","last_tool":null}
\.

COPY seqthink.documents (project, count) FROM stdin;
1	9
\.

COPY seqthink.entries (place, number, entry) FROM stdin;
1048577	1	{"position":1,"at":"2027-01-04T13:53:45.784Z","author":"example-agent","kind":"step","number":1,"total":5,"text":"Uploads over 1 MB fail. My guess is that the client times out.","next_needed":true,"next_step":"Wait longer","digest":"ed774a011e617b32"}
1048578	2	{"position":2,"at":"2027-01-04T13:53:45.785Z","author":"example-agent","kind":"step","number":2,"total":5,"text":"With a ten-minute timeout they still fail: 接続エラー\\u0000\\r\\n","next_needed":true,"needs_more":true,"ruled_out":"raise the client timeout","digest":"f454e9ad13386fde"}
1048579	3	{"position":3,"at":"2027-01-04T13:53:45.786Z","author":"example-agent","kind":"step","number":3,"total":5,"text":"It is no timeout: nginx answers 413.","next_needed":true,"is_revision":true,"revises":{"number":1,"position":1},"files":[{"path":"nginx.conf","hash":"bd77798319a28cf77a1d4063dea1511a"},{"path":"gone.txt"}],"digest":"414729c8288bcf1c"}
1048580	4	{"position":4,"at":"2027-01-04T13:53:45.787Z","author":"example-agent","kind":"step","number":4,"total":5,"text":"Could the client upload in chunks?","next_needed":true,"branch":"chunks","branch_from":{"number":3,"position":3},"digest":"a6413441584c524e"}
1048581	4	{"position":5,"at":"2027-01-04T13:53:45.788Z","author":"example-agent","kind":"step","number":4,"total":5,"text":"At 100m, a large file passes.","next_needed":true,"decided":"raise the nginx body limit","digest":"a5973aba9f601938"}
1048582	5	{"position":6,"at":"2027-01-04T13:53:45.789Z","author":"example-agent","kind":"step","number":5,"total":5,"text":"Check the old value.","next_needed":true,"phase":"tool_call","tool_call":{"tool":"grep","parameters":{"pattern":"body_size","context":1.5},"dispatched":true},"digest":"119c52911388e0fd"}
1048583	\N	{"position":7,"at":"2027-01-04T13:53:45.790Z","author":"example-agent","kind":"outcome","step":6,"number":5,"success":true,"millis":0,"content":[{"type":"text","text":"client_max_body_size 1m;"}],"mocked":true}
1048584	\N	{"position":8,"at":"2027-01-04T13:53:45.791Z","author":"example-agent","kind":"conclusion","artifact":"4ec234b9-d4b9-461a-bb23-adbd94849504","title":"Large uploads fail","text":"Set client_max_body_size to 100m.","save_as":"task","step_count":6,"wants_upload":true,"digest":"7e43a7c9f7bf365c"}
1048585	\N	{"position":9,"at":"2027-01-04T13:53:45.791Z","author":"example-agent","kind":"upload","conclusion":8,"remote_id":"remote-1"}
2097153	1	{"position":1,"at":"2027-01-04T13:53:45.792Z","author":"example-agent","kind":"step","number":1,"total":1,"text":"It is deployed.","next_needed":false,"digest":"c1e6d9151f30b74d"}
\.

COPY seqthink.marks (kind, subject, place, project, at, number, serial, label) FROM stdin;
2	1048578	1048578	1	1799070825785	2	1	\\x72616973652074686520636c69656e742074696d656f7574
3	1048579	1048579	1	1799070825786	3	\N	\\x5b7b2270617468223a226e67696e782e636f6e66222c2268617368223a226264373737393833313961323863663737613164343036336465613135313161227d5d
4	1048577	1048579	1	1799070825786	3	\N	\\x
1	1048581	1048581	1	1799070825788	4	\N	\\x726169736520746865206e67696e7820626f6479206c696d6974
5	1048582	1048583	1	1799070825790	\N	\N	\\x
6	1048584	1048584	1	1799070825791	\N	\N	\\x34656332333462392d643462392d343631612d626232332d616462643934383439353034
8	1048584	1048584	1	1799070825791	\N	\N	\\x
7	1048584	1048585	1	1799070825791	\N	\N	\\x72656d6f74652d31
\.

COPY seqthink.projects (key, id, label, dead_ends) FROM stdin;
1	\\x73686f70	\\x73686f70	1
\.

COPY seqthink.search (posting, terms) FROM stdin;
16777234	{fail@1,wait@1,time@1,out@1,over@1,longer@1,1@1,mb@1,guess@1,upload_@1,client@1}
16777250	{fail@1,エラ@1,ラー@1,ー@1,tenminut@1,続@1,client_@1,rais_@1,続エ@1,ラ@1,timeout_@1,接続@1,接@1,ten@1,minut@1,still@1,エ@1,_deadend@1}
16777265	{nginx_@1,txt@1,no@1,gonetxt@1,gone@1,nginxconf@1,timeout@1,413@1,answer@1,conf@1}
16777280	{chunk@1,client@1,upload@1}
16777297	{limit_@1,file@1,bodi_@1,nginx_@1,rais_@1,100m@1,larg@1,100@1,pass@1,_decision@1}
16777313	{size@1,check@1,valu@1,1@1,bodys@1,1·5@1,old@1,bodi@1,grep@1,5@1}
16777329	{max@1,clientmaxbodys@1,bodi@1,size@1,1m@1,client@1,1@1}
16777345	{client@1,size@1,larg_@1,fail_@1,upload_@1,100m@1,max@1,clientmaxbodys@1,100@1,bodi@1,set@1,_conclusion@1}
16777360	{}
\.

COPY seqthink.store (version, id) FROM stdin;
3	e56734d0-2028-4863-996e-45f1b642e920
\.

COPY seqthink.tokens (hash, id, project, label, agent, read_only, created_at) FROM stdin;
\\x45489bc939d52bab321b4fecd30bde3500d2c2be68aca7c81ac1e8ed4a93f5c5	\\x746b5f323039353864393232323764	\\x73686f70	\\x73686f70	\N	f	1799070826821
\.

COPY seqthink.unindexed (place) FROM stdin;
2097153
\.

SELECT pg_catalog.setval('seqthink.chains_key_seq', 2, true);

SELECT pg_catalog.setval('seqthink.projects_key_seq', 1, true);

ALTER TABLE ONLY seqthink.chains
    ADD CONSTRAINT chains_id_key UNIQUE (id);

ALTER TABLE ONLY seqthink.chains
    ADD CONSTRAINT chains_pkey PRIMARY KEY (key);

ALTER TABLE ONLY seqthink.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (project);

ALTER TABLE ONLY seqthink.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (place);

ALTER TABLE ONLY seqthink.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (kind, subject, place);

ALTER TABLE ONLY seqthink.projects
    ADD CONSTRAINT projects_pkey PRIMARY KEY (key);

ALTER TABLE ONLY seqthink.search
    ADD CONSTRAINT search_pkey PRIMARY KEY (posting);

ALTER TABLE ONLY seqthink.tokens
    ADD CONSTRAINT tokens_id_key UNIQUE (id);

ALTER TABLE ONLY seqthink.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (hash);

ALTER TABLE ONLY seqthink.unindexed
    ADD CONSTRAINT unindexed_pkey PRIMARY KEY (place);

CREATE INDEX artifacts ON seqthink.marks USING btree (label) WHERE (kind = ANY (ARRAY[(6)::bigint, (7)::bigint]));

CREATE UNIQUE INDEX chain_names ON seqthink.chains USING btree (sha256(name), project) WHERE (name IS NOT NULL);

CREATE INDEX dead_ends ON seqthink.marks USING btree (project, serial) WHERE (serial IS NOT NULL);

CREATE INDEX numbers ON seqthink.entries USING btree (number, place) WHERE (number <> (place & (1048575)::bigint));

CREATE UNIQUE INDEX project_ids ON seqthink.projects USING btree (sha256(id));

CREATE INDEX project_marks ON seqthink.marks USING btree (project, kind, at, place);

CREATE INDEX recent_chains ON seqthink.chains USING btree (period);

CREATE INDEX recent_in_project ON seqthink.chains USING btree (project, period);

CREATE INDEX terms ON seqthink.search USING gin (terms) WITH (gin_pending_list_limit='256');

\unrestrict fixture

