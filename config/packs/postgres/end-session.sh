# end_session PID
end_session() {
  local ended
  ended=$(psql -XqAtw -c "select pg_terminate_backend(pid) from pg_stat_activity where pid = $1 and backend_type = 'client backend'") || exit
  [[ $ended == t ]] || { echo 'No session has that PID. PostgresActivity lists them.'; exit 1; }
  echo 'The session was ended.'
}
