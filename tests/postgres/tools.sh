# shellcheck shell=bash
# A throwaway PostgreSQL on loopback. Source this after scripts/tools.sh. The functions are
# exported, so a test in any language can run `bash -c restart_postgres`.

# Installs PostgreSQL, and sets POSTGRES_BIN to the folder with psql and pgbench.
need_postgres() {
    local TOOLS=$TOOLS
    # PostgreSQL refuses to run as root, and no other user can enter root's home.
    if ((EUID == 0)); then TOOLS=/var/cache/seqthink-tools && mkdir -p "$TOOLS"; fi
    need_conda postgres postgresql=18.6
    export POSTGRES_BIN=$TOOLS/postgres/bin
}

# Sets PGBOUNCER. conda-forge has none, and Debian's package would start a service, so it is unpacked.
need_pgbouncer() {
    if ! PGBOUNCER=$(command -v pgbouncer); then
        install_once pgbouncer debian unpack_pgbouncer "$TOOLS/pgbouncer"
        PGBOUNCER=$TOOLS/pgbouncer/pgbouncer
    fi
    export PGBOUNCER
}

unpack_pgbouncer() {
    mkdir "$1" && cd "$1" || return
    if ((EUID == 0)); then apt-get update -qq; fi
    local libraries package
    libraries=$(apt-cache depends pgbouncer | grep -oE 'lib(c-?ares|event)[^ >]*') || return
    # shellcheck disable=SC2086 # One word for each package.
    apt-get download -qq pgbouncer $libraries || return
    for package in *.deb; do dpkg -x "$package" . || return; done
    printf '#!/bin/sh\nLD_LIBRARY_PATH="%s" exec "%s" "$@"\n' "$1"/usr/lib/*-linux-gnu "$1/usr/sbin/pgbouncer" >pgbouncer
    chmod +x pgbouncer
}

# start_postgres [SETTING=VALUE...]: makes a server, and sets POSTGRES_URL to an empty database
# whose owner has no other rights. Follow it with `trap stop_postgres EXIT`.
start_postgres() {
    need_postgres
    POSTGRES_HOME=$(mktemp -d "${TMPDIR:-/tmp}/seqthink-postgres.XXXXXX")
    POSTGRES_PORT=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    POSTGRES_PASSWORD=$(python3 -c 'import secrets; print(secrets.token_hex(12))')
    export POSTGRES_HOME POSTGRES_PORT POSTGRES_PASSWORD
    if ((EUID == 0)); then chown nobody "$POSTGRES_HOME"; fi
    as_postgres initdb -D "$POSTGRES_HOME/data" -U postgres -E UTF8 --locale=C --no-sync \
        --auth-local=trust --auth-host=scram-sha-256 >/dev/null
    printf '%s\n' "listen_addresses='127.0.0.1'" "port=$POSTGRES_PORT" \
        "unix_socket_directories='$POSTGRES_HOME'" "$@" >>"$POSTGRES_HOME/data/postgresql.conf"
    resume_postgres
    postgres_admin -c "CREATE ROLE seqthink LOGIN PASSWORD '$POSTGRES_PASSWORD'"
    POSTGRES_URL=$(postgres_database seqthink)
    export POSTGRES_URL
}

# postgres_database NAME: makes another empty database, and prints its URL.
postgres_database() {
    postgres_admin -c "CREATE DATABASE $1 OWNER seqthink" &&
        echo "postgres://seqthink:$POSTGRES_PASSWORD@127.0.0.1:$POSTGRES_PORT/$1"
}

# postgres_admin ARGUMENT...: psql as the superuser.
postgres_admin() {
    "$POSTGRES_BIN/psql" -XqAt -v ON_ERROR_STOP=1 -h "$POSTGRES_HOME" -p "$POSTGRES_PORT" -U postgres "$@"
}

# halt_postgres [fast|immediate]: ends the server and keeps its data. `immediate` is a crash.
halt_postgres() {
    as_postgres pg_ctl stop -sw -D "$POSTGRES_HOME/data" -m "${1:-fast}"
}

# Returns once the server takes connections, on the same port as before.
resume_postgres() {
    as_postgres pg_ctl start -sw -D "$POSTGRES_HOME/data" -l "$POSTGRES_HOME/log" </dev/null >/dev/null ||
        { cat "$POSTGRES_HOME/log" >&2 && return 1; }
}

# restart_postgres [fast|immediate]
restart_postgres() {
    halt_postgres "${1:-fast}" && resume_postgres
}

# Ends the server and deletes its data.
stop_postgres() {
    if [[ -e $POSTGRES_HOME/data/postmaster.pid ]]; then halt_postgres immediate; fi
    rm -rf "${POSTGRES_HOME:?}"
}

# pgbench_steps URL THOUGHT OPTION...: pgbench writing steps, in a database that seqthink has
# opened once. The thought must need no escaping in JSON. What it leaves is no valid chain.
pgbench_steps() {
    local at='"2027-01-15T08:00:00.000Z"' digest='"digest":"0123456789abcdef"'
    local entry='{"position":1,"at":'$at',"author":"pgbench","type":"step","number":1,"total":1,"text":"'$2'",'$digest'}'
    local head='{"title":"'${2:0:80}'","status":"open","last":1,"steps":1,"conclusions":0,"tool_calls":0,'
    head+='"highest_number":1,"total":1,"created_at":'$at',"updated_at":'$at',"branches":[],'
    head+='"authors":[{"author":"pgbench","position":1,'$digest',"branch":null}],"last_phase":"thinking","last_tool":null}'
    "$POSTGRES_BIN/pgbench" -n -M prepared -f "$ROOT/tests/postgres/step.pgbench" \
        -D position=0 -D "entry=$entry" -D "head=$head" "${@:3}" "$1"
}

as_postgres() {
    local user=()
    if ((EUID == 0)); then user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups); fi
    (cd "$POSTGRES_HOME" && "${user[@]}" "$POSTGRES_BIN/$1" "${@:2}")
}

export -f postgres_database postgres_admin halt_postgres resume_postgres restart_postgres
export -f pgbench_steps as_postgres

need_postgres
