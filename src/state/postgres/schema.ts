// The tables. What a caller or a command wrote is stored as JSON text or as bytes, since PostgreSQL's text and jsonb
// cannot hold NUL. The other columns repeat the parts that queries need.
import type { ClientBase } from 'pg';
import { UserError } from '../../support/errors.ts';

/** The first keys of sysgate's advisory locks. A replica's own lock has its number as the second. */
export const LOCKS = { schema: 0x7379_0001, admission: 0x7379_0002, history: 0x7379_0003, replica: 0x7379_0004 };

export const CHANGES_CHANNEL = 'sysgate_tasks';

/** Step N makes version N. A step that has been released never changes. */
export const MIGRATIONS = [
  `create table sysgate_replicas (
    id uuid primary key,
    number int generated always as identity (cycle),
    folder text not null, -- the ID of its state folder
    process text not null,
    seen_at timestamptz not null default now()
  );

  create table sysgate_tasks (
    id text primary key,
    task text not null,
    summary text not null,
    is_active boolean not null,
    owner uuid references sysgate_replicas on delete set null,
    last_owner uuid, -- stays when the owner has gone, and is the only one who may write
    folder text,
    heirs text not null default 'none', -- who can find its job: 'any', 'same folder' or 'none'
    awaited_until timestamptz, -- its gateway was stopped, and may be restarting
    lost_at timestamptz,
    latest_output bytea,
    is_cancel_requested boolean not null default false,
    is_reported boolean not null default false,
    is_loss_reported boolean not null default false
  );

  create table sysgate_questions (
    id text primary key references sysgate_tasks on delete cascade,
    question text not null,
    text_digest text not null,
    stage text not null default 'waiting', -- then 'answered', then 'taken'
    answer text,
    answer_id uuid
  );

  create function sysgate_announce() returns trigger language plpgsql as $$
    begin perform pg_notify('sysgate_tasks', coalesce(new.id, old.id)); return null; end $$;
  create trigger announce after update or delete on sysgate_tasks for each row execute function sysgate_announce();
  create trigger announce after update or delete on sysgate_questions for each row execute function sysgate_announce();

  create table sysgate_outputs (
    name text primary key, -- the call's ID, a dot, and a digest of its caller
    size bigint not null default 0,
    written_at timestamptz not null default now()
  );
  create table sysgate_output_chunks (
    name text references sysgate_outputs on delete cascade,
    start bigint,
    bytes bytea not null,
    primary key (name, start)
  );

  create table sysgate_history (
    serial bigint generated always as identity primary key,
    fingerprint text not null,
    writer text not null,
    place bigint not null, -- its time in microseconds, or just after its writer's previous line if that is later
    time_ms bigint not null,
    call text not null,
    task text,
    finality smallint not null,
    is_latest boolean not null default true,
    caller text,
    tool text,
    outcome text not null,
    hosts text[],
    line text not null,
    unique (fingerprint, writer)
  );
  create index on sysgate_history (place, serial);
  create index on sysgate_history (call);
  create index on sysgate_history (task) where task is not null;
  -- The last columns let a search with several filters pass over rows without reading them.
  create index on sysgate_history (caller, place, serial, tool, outcome) where is_latest;
  create index on sysgate_history (tool, place, serial, outcome) where is_latest;
  create index on sysgate_history (outcome, place, serial, tool) where is_latest;
  create index on sysgate_history using gin (hosts) where is_latest and hosts is not null;
  create index on sysgate_history (time_ms) where place / 1000 > time_ms + 1000;

  create table sysgate_sessions (
    key text primary key,
    serial bigint generated always as identity,
    owner text not null,
    session text not null,
    expires_at timestamptz not null
  );

  create table sysgate_keys (name text primary key, key bytea not null);
  create table sysgate_tickets (id text primary key, expires_at timestamptz not null);

  -- Unlogged, so that no call waits for a disk. A crash of the database only makes every allowance whole.
  create unlogged table sysgate_allowances (key text primary key, whole_at float8 not null, granted int not null);`,

  `create table sysgate_retention (
    folder text primary key, -- the ID of a replica's state folder
    history_days int not null,
    seconds float8 not null,
    bytes float8 not null,
    seen_at timestamptz not null default now()
  );`,
];

export async function requireUsable(client: ClientBase): Promise<void> {
  const { rows } = await client.query<{ encoding: string; version: number }>(
    "select current_setting('server_encoding') as encoding, current_setting('server_version_num')::int as version",
  );
  const { encoding = '', version = 0 } = rows[0] ?? {};
  if (version < 140_000) throw new UserError('The database is older than PostgreSQL 14. Use that or a later one.');
  if (encoding === 'UTF8' || encoding === 'SQL_ASCII') return;
  throw new UserError(`The database's encoding is ${encoding}. Create one with "createdb -E UTF8 -T template0".`);
}

/** The schema's version. Throws for one that is newer than this sysgate. */
export async function knownVersion(client: ClientBase, migrations: readonly string[] = MIGRATIONS): Promise<number> {
  const { rows } = await client.query<{ version: number | null }>('select max(version) as version from sysgate_schema');
  const found = rows[0]?.version ?? 0;
  if (found > migrations.length) {
    throw new UserError(
      `The database has schema version ${found}, and this sysgate knows only up to ${migrations.length}. Upgrade sysgate. Nothing was changed.`,
    );
  }
  return found;
}

/** Brings the schema up to date, whole or not at all. Replicas that start together take turns. */
export async function migrate(client: ClientBase, migrations: readonly string[] = MIGRATIONS): Promise<void> {
  await client.query('begin');
  await client.query('select pg_advisory_xact_lock($1, 0)', [LOCKS.schema]);
  await client.query('create table if not exists sysgate_schema (version int primary key)');
  const found = await knownVersion(client, migrations);
  for (const [index, step] of migrations.slice(found).entries()) {
    await client.query(step);
    await client.query('insert into sysgate_schema values ($1)', [found + index + 1]);
  }
  await client.query('commit');
}
