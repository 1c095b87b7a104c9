# A PostgreSQL server, through psql. Run these tools as the user postgres, or as a role with pg_monitor.
# None takes SQL: even in a read-only transaction, a superuser's query can run programs and read files.
x-connection: &connection
  envVars: [PGHOST, PGPORT, PGUSER, PGPASSFILE]
  env: { PGDATABASE: postgres, PGCONNECT_TIMEOUT: "10", PGAPPNAME: sysgate }

# The name also becomes part of a file's name.
x-database: &database { name: database, maxLength: 63, validator: '^\w[\w.-]*$' }

tools:
  - name: PostgresHealth
    description: Show PostgreSQL's connections, waiting and old transactions, replication, and each database's size.
    mask: true
    <<: *connection
    readOnly: true
    command: psql -XqAtw -v ON_ERROR_STOP=1
    stdin: |
      select format('PostgreSQL %s, %s, up since %s', current_setting('server_version'),
        case when pg_is_in_recovery() then 'a standby' else 'a primary' end, date_trunc('second', pg_postmaster_start_time()));
      select format('Connections: %s of %s; %s wait for a lock, %s are idle in a transaction. The oldest transaction has run for %s.',
        count(*), current_setting('max_connections'), count(*) filter (where wait_event_type = 'Lock'),
        count(*) filter (where state like 'idle in%'), date_trunc('second', max(now() - xact_start)))
        from pg_stat_activity where backend_type = 'client backend';
      select format('The replication slot %s is not in use, and keeps WAL from being removed.', slot_name) from pg_replication_slots where not active;
      select format('Archiving of WAL fails, last at %s.', last_failed_time) from pg_stat_archiver where last_failed_time > coalesce(last_archived_time, '-infinity');
      select format('Standby %s: %s, lag %s', coalesce(client_addr::text, application_name), state, coalesce(replay_lag, '0')) from pg_stat_replication;
      select format('Database %s: %s%s', datname, coalesce(pg_size_pretty(size), 'size not visible'),
        case when age(datfrozenxid) > 1e9 then ', near transaction ID wraparound: vacuum it' end)
        from pg_database, lateral (select case when has_database_privilege(oid, 'connect') then pg_database_size(oid) end size) sized
        where not datistemplate order by size desc nulls last limit 30;
      select format('Could not see: the sessions of other roles (%s needs pg_monitor).', current_user) where not pg_has_role('pg_monitor', 'usage');

  - name: PostgresActivity
    description: List PostgreSQL's sessions that are not idle, oldest first, and which of them block which.
    mask: true
    <<: *connection
    readOnly: true
    source: [pack:mask.sh]
    command: psql -XqAtw -v ON_ERROR_STOP=1 | mask | sed -E 's/^(.{240}).*/\1/'
    stdin: |
      with busy as (
        select format('PID %s, %s on %s, %s for %s%s: %s', pid, usename, datname, state, date_trunc('second', now() - state_change),
          ', blocked by PID ' || nullif(array_to_string(pg_blocking_pids(pid), ' and '), ''), regexp_replace(query, '\s+', ' ', 'g')) line
        from pg_stat_activity where backend_type = 'client backend' and state <> 'idle' and pid <> pg_backend_pid() order by xact_start limit 25)
      select coalesce(string_agg(line, E'\n'), 'No session is busy.') from busy;
      select format('Could not see: the sessions of other roles (%s needs pg_monitor).', current_user) where not pg_has_role('pg_monitor', 'usage');

  - name: PostgresTables
    description: List a database's largest tables, with their dead rows and last vacuum.
    mask: true
    <<: *connection
    readOnly: true
    parameters: [*database]
    command: PGDATABASE={{database}} psql -XqAtw -v ON_ERROR_STOP=1
    stdin: |
      with largest as (
        select format('%I.%I: %s, about %s rows and %s dead, last vacuumed %s', schemaname, relname, pg_size_pretty(pg_total_relation_size(relid)),
          n_live_tup, n_dead_tup, coalesce(date_trunc('minute', greatest(last_vacuum, last_autovacuum))::text, 'never')) line
        from pg_stat_user_tables order by pg_total_relation_size(relid) desc limit 20)
      select coalesce(string_agg(line, E'\n'), 'The database has no tables.') from largest;

  - name: PostgresDump
    description: Dump a database to a new file in /var/backups/pg, for pg_restore.
    mask: true
    <<: *connection
    destructive: false
    confirm: Dump the database {{database}} to /var/backups/pg?
    timeoutSeconds: 21600
    parameters: [*database]
    source: [pack:postgres/dump.sh]
    command: dump_database {{database}}

  - name: PostgresVacuum
    description: Vacuum and analyse a database. Reads and writes go on meanwhile.
    mask: true
    <<: *connection
    destructive: false
    confirm: Vacuum the database {{database}}?
    timeoutSeconds: 21600
    parameters: [*database]
    command: PGDATABASE={{database}} vacuumdb -w --analyze

  - name: PostgresEndSession
    description: End one PostgreSQL session, which rolls back its transaction and frees its locks.
    mask: true
    <<: *connection
    destructive: true
    confirm: End the PostgreSQL session with PID {{pid}}, and roll back its transaction?
    parameters:
      - { name: pid, type: integer, min: 1, max: 4194304 }
    source: [pack:postgres/end-session.sh]
    command: end_session {{pid}}
