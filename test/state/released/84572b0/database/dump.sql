--
-- PostgreSQL database dump
--

\restrict wb0up7N67RlgcsLvVGZV2odL1PkHksQhHJNInGiezMNz9YYAUmqyY9pd5CHCzWu

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: sysgate_announce(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.sysgate_announce() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
    begin perform pg_notify('sysgate_tasks', coalesce(new.id, old.id)); return null; end $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: sysgate_allowances; Type: TABLE; Schema: public; Owner: -
--

CREATE UNLOGGED TABLE public.sysgate_allowances (
    key text NOT NULL,
    whole_at double precision NOT NULL,
    granted integer NOT NULL
);


--
-- Name: sysgate_history; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sysgate_history (
    serial bigint NOT NULL,
    fingerprint text NOT NULL,
    writer text NOT NULL,
    place bigint NOT NULL,
    time_ms bigint NOT NULL,
    call text NOT NULL,
    task text,
    finality smallint NOT NULL,
    is_latest boolean DEFAULT true NOT NULL,
    caller text,
    tool text,
    outcome text NOT NULL,
    hosts text[],
    line text NOT NULL
);


--
-- Name: sysgate_history_serial_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.sysgate_history ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.sysgate_history_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: sysgate_keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sysgate_keys (
    name text NOT NULL,
    key bytea NOT NULL
);


--
-- Name: sysgate_output_chunks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sysgate_output_chunks (
    name text NOT NULL,
    start bigint NOT NULL,
    bytes bytea NOT NULL
);


--
-- Name: sysgate_outputs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sysgate_outputs (
    name text NOT NULL,
    size bigint DEFAULT 0 NOT NULL,
    written_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: sysgate_questions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sysgate_questions (
    id text NOT NULL,
    question text NOT NULL,
    text_digest text NOT NULL,
    stage text DEFAULT 'waiting'::text NOT NULL,
    answer text,
    answer_id uuid
);


--
-- Name: sysgate_replicas; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sysgate_replicas (
    id uuid NOT NULL,
    number integer NOT NULL,
    folder text NOT NULL,
    process text NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: sysgate_replicas_number_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.sysgate_replicas ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.sysgate_replicas_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
    CYCLE
);


--
-- Name: sysgate_schema; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sysgate_schema (
    version integer NOT NULL
);


--
-- Name: sysgate_sessions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sysgate_sessions (
    key text NOT NULL,
    serial bigint NOT NULL,
    owner text NOT NULL,
    session text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: sysgate_sessions_serial_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.sysgate_sessions ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.sysgate_sessions_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: sysgate_tasks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sysgate_tasks (
    id text NOT NULL,
    task text NOT NULL,
    summary text NOT NULL,
    is_active boolean NOT NULL,
    owner uuid,
    last_owner uuid,
    folder text,
    heirs text DEFAULT 'none'::text NOT NULL,
    awaited_until timestamp with time zone,
    lost_at timestamp with time zone,
    latest_output bytea,
    is_cancel_requested boolean DEFAULT false NOT NULL,
    is_reported boolean DEFAULT false NOT NULL,
    is_loss_reported boolean DEFAULT false NOT NULL
);


--
-- Name: sysgate_tickets; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sysgate_tickets (
    id text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Data for Name: sysgate_allowances; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sysgate_allowances (key, whole_at, granted) FROM stdin;
7076fc06820c34e33334bee2bdda1b05	1798711748.3112319	1000
\.


--
-- Data for Name: sysgate_history; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sysgate_history (serial, fingerprint, writer, place, time_ms, call, task, finality, is_latest, caller, tool, outcome, hosts, line) FROM stdin;
1	d0723c594ae34b7c56b5fc6a01a34e52		1798711748308000	1798711748308	0a71aa95731d	0a71aa95731d	2	t	token:ops	Quick	ok	\N	{"time":"2026-12-31T10:09:08.308Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"Quick","arguments":{},"command":"echo saved","call":"0a71aa95731d","exitCode":0,"task":"0a71aa95731d","outcome":"ok","durationMs":55}
2	ba43f9195824355d7826365053d864de	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	1798711748347000	1798711748347	29da149cfa76	\N	2	t	token:ops	TaskStatus	ok	\N	{"time":"2026-12-31T10:09:08.347Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"TaskStatus","arguments":{"taskID":"0a71aa95731d"},"call":"29da149cfa76","outcome":"ok","durationMs":3}
3	80b4e1c77d64aecb84777945d3611f48	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	1798711748366000	1798711748366	11f023ea6288	\N	2	t	token:ops	TaskStatus	ok	\N	{"time":"2026-12-31T10:09:08.366Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"TaskStatus","arguments":{"taskID":"0a71aa95731d"},"call":"11f023ea6288","outcome":"ok","durationMs":9}
4	4b1db9b8876047c2fc7039a243c50c28		1798711748550000	1798711748550	d6cb5e4609c9	d6cb5e4609c9	2	t	token:ops	Broken	error	\N	{"time":"2026-12-31T10:09:08.550Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"Broken","arguments":{},"command":"echo broken; exit 3","call":"d6cb5e4609c9","exitCode":3,"task":"d6cb5e4609c9","outcome":"error","durationMs":109}
5	13278911082e7995bdc7fcb9a61bffc3	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	1798711748580000	1798711748580	35030300b21b	\N	2	t	token:ops	TaskStatus	ok	\N	{"time":"2026-12-31T10:09:08.580Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"TaskStatus","arguments":{"taskID":"d6cb5e4609c9"},"call":"35030300b21b","outcome":"ok","durationMs":5}
6	6d9e32a01a6ef255ca4d904c0a722091	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	1798711748594000	1798711748594	88e9f259a149	\N	2	t	token:ops	TaskStatus	ok	\N	{"time":"2026-12-31T10:09:08.594Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"TaskStatus","arguments":{"taskID":"d6cb5e4609c9"},"call":"88e9f259a149","outcome":"ok","durationMs":6}
7	8a6c11fb5cb03bc109c8f4fad4c1efc9	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	1798711748722000	1798711748722	c404206cddb7	c404206cddb7	0	t	token:ops	Local	started	\N	{"time":"2026-12-31T10:09:08.722Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"Local","arguments":{},"command":"cd /tmp/sysgate-record-qZ2KJZ\\necho early; until [ -e go ]; do sleep 0.1; done; echo late; exit 7","call":"c404206cddb7","task":"c404206cddb7","outcome":"started","durationMs":113}
8	0b36886182fbbe5f9361d7ce3fe71964	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	1798711748739000	1798711748739	e401f70103f6	\N	2	t	token:ops	TaskStatus	ok	\N	{"time":"2026-12-31T10:09:08.739Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"TaskStatus","arguments":{"taskID":"c404206cddb7"},"call":"e401f70103f6","outcome":"ok","durationMs":2}
9	bcb54cc3dda361eb17bc7347f1461c25	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	1798711748850000	1798711748850	b386c1c26fe8	\N	2	t	token:ops	TaskStatus	ok	\N	{"time":"2026-12-31T10:09:08.850Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"TaskStatus","arguments":{"taskID":"c404206cddb7"},"call":"b386c1c26fe8","outcome":"ok","durationMs":1}
10	99988f01a936927655f5239d466b4d33	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	1798711748958000	1798711748958	564e296ea6d1	\N	2	t	token:ops	TaskStatus	ok	\N	{"time":"2026-12-31T10:09:08.958Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"TaskStatus","arguments":{"taskID":"c404206cddb7"},"call":"564e296ea6d1","outcome":"ok","durationMs":1}
11	4c311bc9f78acb10a5481f9de7db8072	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	1798711749066000	1798711749066	7a0f7d4895db	\N	2	t	token:ops	TaskStatus	ok	\N	{"time":"2026-12-31T10:09:09.066Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"TaskStatus","arguments":{"taskID":"c404206cddb7"},"call":"7a0f7d4895db","outcome":"ok","durationMs":1}
12	761d3a6a1b855e3af4512701c589bb27	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	1798711749073000	1798711749073	9e72b4fb132f	\N	2	t	token:ops	TaskStatus	ok	\N	{"time":"2026-12-31T10:09:09.073Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"TaskStatus","arguments":{"taskID":"c404206cddb7"},"call":"9e72b4fb132f","outcome":"ok","durationMs":2}
13	cf7763aabe28785c0f821cbc8f98d4d9	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	1798711749255000	1798711749255	a1d44ee819c9	a1d44ee819c9	0	t	token:ops	Remote	started	{web1}	{"time":"2026-12-31T10:09:09.255Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"Remote","arguments":{},"command":"cd /home/web1\\necho early; until [ -e go ]; do sleep 0.1; done; echo late; exit 7","call":"a1d44ee819c9","hosts":[{"name":"web1","outcome":"started"}],"task":"a1d44ee819c9","outcome":"started","durationMs":177}
14	707bd2bcd72fb752a0d55d7ffd78336f	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	1798711749263000	1798711749263	bcdfb56e70b2	\N	2	t	token:ops	TaskStatus	ok	\N	{"time":"2026-12-31T10:09:09.263Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"TaskStatus","arguments":{"taskID":"a1d44ee819c9"},"call":"bcdfb56e70b2","outcome":"ok","durationMs":1}
15	4ddd868d8c3e1d53886cc8ecdedd1bea	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	1798711749374000	1798711749374	88cda270d3a4	\N	2	t	token:ops	TaskStatus	ok	\N	{"time":"2026-12-31T10:09:09.374Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"TaskStatus","arguments":{"taskID":"a1d44ee819c9"},"call":"88cda270d3a4","outcome":"ok","durationMs":4}
16	42b0e7270304710b910b86d49972d2b5	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	1798711749486000	1798711749486	cc0796744957	\N	2	t	token:ops	TaskStatus	ok	\N	{"time":"2026-12-31T10:09:09.486Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"TaskStatus","arguments":{"taskID":"a1d44ee819c9"},"call":"cc0796744957","outcome":"ok","durationMs":3}
17	110b37a578431470c239738a14ff4856	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	1798711749496000	1798711749496	eac4cd644480	\N	2	t	token:ops	TaskStatus	ok	\N	{"time":"2026-12-31T10:09:09.496Z","caller":"token:ops","roles":["operator"],"kind":"tool","name":"TaskStatus","arguments":{"taskID":"a1d44ee819c9"},"call":"eac4cd644480","outcome":"ok","durationMs":1}
\.


--
-- Data for Name: sysgate_keys; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sysgate_keys (name, key) FROM stdin;
\.


--
-- Data for Name: sysgate_output_chunks; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sysgate_output_chunks (name, start, bytes) FROM stdin;
0a71aa95731d.7235ecf6ae8ec9ac34a943c3ac728bb5	0	\\x73617665640a
d6cb5e4609c9.7235ecf6ae8ec9ac34a943c3ac728bb5	0	\\x62726f6b656e0a
c404206cddb7.7235ecf6ae8ec9ac34a943c3ac728bb5	0	\\x6561726c790a
a1d44ee819c9.7235ecf6ae8ec9ac34a943c3ac728bb5	0	\\x6561726c790a
\.


--
-- Data for Name: sysgate_outputs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sysgate_outputs (name, size, written_at) FROM stdin;
0a71aa95731d.7235ecf6ae8ec9ac34a943c3ac728bb5	6	2026-12-31 10:09:08.28338+00
d6cb5e4609c9.7235ecf6ae8ec9ac34a943c3ac728bb5	7	2026-12-31 10:09:08.521577+00
c404206cddb7.7235ecf6ae8ec9ac34a943c3ac728bb5	6	2026-12-31 10:09:08.712118+00
a1d44ee819c9.7235ecf6ae8ec9ac34a943c3ac728bb5	6	2026-12-31 10:09:09.503781+00
\.


--
-- Data for Name: sysgate_questions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sysgate_questions (id, question, text_digest, stage, answer, answer_id) FROM stdin;
\.


--
-- Data for Name: sysgate_replicas; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sysgate_replicas (id, number, folder, process, seen_at) FROM stdin;
\.


--
-- Data for Name: sysgate_schema; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sysgate_schema (version) FROM stdin;
1
\.


--
-- Data for Name: sysgate_sessions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sysgate_sessions (key, serial, owner, session, expires_at) FROM stdin;
\.


--
-- Data for Name: sysgate_tasks; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sysgate_tasks (id, task, summary, is_active, owner, last_owner, folder, heirs, awaited_until, lost_at, latest_output, is_cancel_requested, is_reported, is_loss_reported) FROM stdin;
0a71aa95731d	{"id":"0a71aa95731d","tool":"Quick","caller":"token:ops","roles":["operator"],"arguments":{},"command":"echo saved","createdAt":1798711748254,"status":"completed","result":{"content":[{"type":"text","text":"saved"}]},"exitCode":0,"finishedAt":1798711748290}	{"id":"0a71aa95731d","tool":"Quick","caller":"token:ops","status":"completed","createdAt":1798711748254,"finishedAt":1798711748290}	f	\N	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	5acfca3f-3930-4839-a31e-dbbe9ef743c9	none	\N	\N	\N	f	t	f
d6cb5e4609c9	{"id":"d6cb5e4609c9","tool":"Broken","caller":"token:ops","roles":["operator"],"arguments":{},"command":"echo broken; exit 3","createdAt":1798711748441,"status":"failed","result":{"content":[{"type":"text","text":"The command failed with exit code 3.\\nbroken"}],"isError":true},"exitCode":3,"finishedAt":1798711748541}	{"id":"d6cb5e4609c9","tool":"Broken","caller":"token:ops","status":"failed","failure":"The command failed with exit code 3.\\nbroken","createdAt":1798711748441,"finishedAt":1798711748541}	f	\N	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	5acfca3f-3930-4839-a31e-dbbe9ef743c9	none	\N	\N	\N	f	t	f
c404206cddb7	{"id":"c404206cddb7","tool":"Local","caller":"token:ops","roles":["operator"],"arguments":{},"command":"cd /tmp/sysgate-record-qZ2KJZ\\necho early; until [ -e go ]; do sleep 0.1; done; echo late; exit 7","createdAt":1798711748609,"status":"running","handle":{"kind":"local"}}	{"id":"c404206cddb7","tool":"Local","caller":"token:ops","status":"running","createdAt":1798711748609}	t	\N	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	5acfca3f-3930-4839-a31e-dbbe9ef743c9	same folder	2026-12-31 10:09:39.507021+00	\N	\\x6561726c79	f	f	f
a1d44ee819c9	{"id":"a1d44ee819c9","tool":"Remote","caller":"token:ops","roles":["operator"],"arguments":{"host":"web1"},"command":"cd /home/web1\\necho early; until [ -e go ]; do sleep 0.1; done; echo late; exit 7","createdAt":1798711749078,"status":"running","handle":{"kind":"hosts","maxBytes":8192,"members":[{"name":"web1","job":{"kind":"ssh","host":"web1","id":"8e57dbd2-cfb4-442f-87da-47c11f78b353","hasStarted":true,"deadline":1798712049223,"expiry":1799316549230,"maxKeptBytes":16777216,"format":{"name":"Remote","output":"text","timeoutSeconds":300,"ignoreExitCodes":[],"maxStdoutBytes":65536,"maxStderrBytes":65536,"secrets":[]},"keptBytes":0,"capture":[{"kept":"","total":0,"filter":{"held":["",""],"terminal":{"unplayed":""}}}]}}]}}	{"id":"a1d44ee819c9","tool":"Remote","caller":"token:ops","status":"running","createdAt":1798711749078}	t	\N	f81023d0-0efa-4bdd-bb9e-c7f1ef9e94fd	5acfca3f-3930-4839-a31e-dbbe9ef743c9	any	2026-12-31 10:09:39.507021+00	\N	\\x6561726c79	f	f	f
\.


--
-- Data for Name: sysgate_tickets; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sysgate_tickets (id, expires_at) FROM stdin;
\.


--
-- Name: sysgate_history_serial_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.sysgate_history_serial_seq', 17, true);


--
-- Name: sysgate_replicas_number_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.sysgate_replicas_number_seq', 1, true);


--
-- Name: sysgate_sessions_serial_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.sysgate_sessions_serial_seq', 1, false);


--
-- Name: sysgate_allowances sysgate_allowances_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sysgate_allowances
    ADD CONSTRAINT sysgate_allowances_pkey PRIMARY KEY (key);


--
-- Name: sysgate_history sysgate_history_fingerprint_writer_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sysgate_history
    ADD CONSTRAINT sysgate_history_fingerprint_writer_key UNIQUE (fingerprint, writer);


--
-- Name: sysgate_history sysgate_history_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sysgate_history
    ADD CONSTRAINT sysgate_history_pkey PRIMARY KEY (serial);


--
-- Name: sysgate_keys sysgate_keys_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sysgate_keys
    ADD CONSTRAINT sysgate_keys_pkey PRIMARY KEY (name);


--
-- Name: sysgate_output_chunks sysgate_output_chunks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sysgate_output_chunks
    ADD CONSTRAINT sysgate_output_chunks_pkey PRIMARY KEY (name, start);


--
-- Name: sysgate_outputs sysgate_outputs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sysgate_outputs
    ADD CONSTRAINT sysgate_outputs_pkey PRIMARY KEY (name);


--
-- Name: sysgate_questions sysgate_questions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sysgate_questions
    ADD CONSTRAINT sysgate_questions_pkey PRIMARY KEY (id);


--
-- Name: sysgate_replicas sysgate_replicas_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sysgate_replicas
    ADD CONSTRAINT sysgate_replicas_pkey PRIMARY KEY (id);


--
-- Name: sysgate_schema sysgate_schema_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sysgate_schema
    ADD CONSTRAINT sysgate_schema_pkey PRIMARY KEY (version);


--
-- Name: sysgate_sessions sysgate_sessions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sysgate_sessions
    ADD CONSTRAINT sysgate_sessions_pkey PRIMARY KEY (key);


--
-- Name: sysgate_tasks sysgate_tasks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sysgate_tasks
    ADD CONSTRAINT sysgate_tasks_pkey PRIMARY KEY (id);


--
-- Name: sysgate_tickets sysgate_tickets_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sysgate_tickets
    ADD CONSTRAINT sysgate_tickets_pkey PRIMARY KEY (id);


--
-- Name: sysgate_history_call_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sysgate_history_call_idx ON public.sysgate_history USING btree (call);


--
-- Name: sysgate_history_caller_place_serial_tool_outcome_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sysgate_history_caller_place_serial_tool_outcome_idx ON public.sysgate_history USING btree (caller, place, serial, tool, outcome) WHERE is_latest;


--
-- Name: sysgate_history_hosts_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sysgate_history_hosts_idx ON public.sysgate_history USING gin (hosts) WHERE (is_latest AND (hosts IS NOT NULL));


--
-- Name: sysgate_history_outcome_place_serial_tool_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sysgate_history_outcome_place_serial_tool_idx ON public.sysgate_history USING btree (outcome, place, serial, tool) WHERE is_latest;


--
-- Name: sysgate_history_place_serial_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sysgate_history_place_serial_idx ON public.sysgate_history USING btree (place, serial);


--
-- Name: sysgate_history_task_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sysgate_history_task_idx ON public.sysgate_history USING btree (task) WHERE (task IS NOT NULL);


--
-- Name: sysgate_history_time_ms_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sysgate_history_time_ms_idx ON public.sysgate_history USING btree (time_ms) WHERE ((place / 1000) > (time_ms + 1000));


--
-- Name: sysgate_history_tool_place_serial_outcome_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sysgate_history_tool_place_serial_outcome_idx ON public.sysgate_history USING btree (tool, place, serial, outcome) WHERE is_latest;


--
-- Name: sysgate_questions announce; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER announce AFTER DELETE OR UPDATE ON public.sysgate_questions FOR EACH ROW EXECUTE FUNCTION public.sysgate_announce();


--
-- Name: sysgate_tasks announce; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER announce AFTER DELETE OR UPDATE ON public.sysgate_tasks FOR EACH ROW EXECUTE FUNCTION public.sysgate_announce();


--
-- Name: sysgate_output_chunks sysgate_output_chunks_name_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sysgate_output_chunks
    ADD CONSTRAINT sysgate_output_chunks_name_fkey FOREIGN KEY (name) REFERENCES public.sysgate_outputs(name) ON DELETE CASCADE;


--
-- Name: sysgate_questions sysgate_questions_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sysgate_questions
    ADD CONSTRAINT sysgate_questions_id_fkey FOREIGN KEY (id) REFERENCES public.sysgate_tasks(id) ON DELETE CASCADE;


--
-- Name: sysgate_tasks sysgate_tasks_owner_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sysgate_tasks
    ADD CONSTRAINT sysgate_tasks_owner_fkey FOREIGN KEY (owner) REFERENCES public.sysgate_replicas(id) ON DELETE SET NULL;


--
-- PostgreSQL database dump complete
--

\unrestrict wb0up7N67RlgcsLvVGZV2odL1PkHksQhHJNInGiezMNz9YYAUmqyY9pd5CHCzWu

