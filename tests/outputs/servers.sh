# shellcheck shell=bash disable=SC2034,SC2154 # shell.sh comes first, and the tests use what this sets
# Servers on loopback for the tests of outputs. Each is a child of the test, and ends with it.
PATH=$PATH:/usr/sbin
servers=()

stop_servers() {
    ((${#servers[@]} == 0)) || kill -KILL "${servers[@]}" 2>/dev/null
    wait "${servers[@]}" 2>/dev/null
}

cleanup() {
    stop_servers
}

# in_background COMMAND...: leaves its process id in $server.
in_background() {
    "$@" >>"$scratch/servers.log" 2>&1 &
    server=$!
    servers+=("$server")
}

kill_server() {
    kill -KILL "$1"
    wait "$1" 2>/dev/null
    forget_server "$1"
}

# forget_server PID: it has ended, and its id may go to another process.
forget_server() {
    local others=() pid
    for pid in "${servers[@]}"; do [[ $pid == "$1" ]] || others+=("$pid"); done
    servers=("${others[@]}")
}

# await COMMAND...: until it succeeds, for up to a minute.
await() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || { fail "never came true: $* ($(tail -n 3 "$scratch/servers.log"))" && return 1; }
        sleep 0.05
    done
}

free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

has_lines() {
    [[ -e $1 ]] && (($(wc -l <"$1") >= $2))
}

listens() {
    (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null
}

# See collector.py. It leaves its host and port in $collector.
start_collector() {
    echo 's3cr3t-t0ken' >"$scratch/token"
    in_background python3 "$PROCWAKE_SOURCE_DIR/tests/outputs/collector.py" "$scratch"
    await test -e "$scratch/port"
    collector=127.0.0.1:$(<"$scratch/port")
}

# Makes ca.pem and other-ca.pem, and NAME.pem and NAME.key for a server called 127.0.0.1 and a client, under the first.
# They are RSA because Wine rejects an ECDSA signature in which a number happens to start with a zero byte.
make_certificates() {
    local name common=(-x509 -newkey rsa:2048 -nodes -days 2)
    for name in ca other-ca; do
        openssl req "${common[@]}" -subj "/CN=$name" -keyout "$scratch/$name.key" -out "$scratch/$name.pem"
    done
    for name in server client; do
        openssl req "${common[@]}" -subj "/CN=$name" -keyout "$scratch/$name.key" -out "$scratch/$name.pem" \
            -CA "$scratch/ca.pem" -CAkey "$scratch/ca.key" -addext subjectAltName=IP:127.0.0.1 \
            -addext basicConstraints=CA:FALSE
    done
} 2>/dev/null

# start_nginx PORT DIRECTIVES: one process that serves TLS with server.pem.
start_nginx() {
    cat >"$scratch/nginx.conf" <<END
daemon off; master_process off; pid $scratch/nginx.pid; events {}
http {
    access_log $scratch/access.log;
    client_body_temp_path $scratch; proxy_temp_path $scratch; fastcgi_temp_path $scratch;
    uwsgi_temp_path $scratch; scgi_temp_path $scratch;
    server {
        listen 127.0.0.1:$1 ssl;
        ssl_certificate $scratch/server.pem; ssl_certificate_key $scratch/server.key;
        $2
    }
}
END
    in_background nginx -e "$scratch/nginx.log" -c "$scratch/nginx.conf"
    await listens "$1"
}

# start_rsyslog AUTH_MODE: on the ports $plain and $secure, which stay the same. $messages gets a JSON line for each.
start_rsyslog() {
    plain=${plain:-$(free_port)} secure=${secure:-$(free_port)} messages=$scratch/messages
    cat >"$scratch/rsyslog.conf" <<END
global(workDirectory="$scratch" defaultNetstreamDriverCAFile="$scratch/ca.pem"
       defaultNetstreamDriverCertFile="$scratch/server.pem" defaultNetstreamDriverKeyFile="$scratch/server.key")
module(load="imptcp")
module(load="imtcp" streamDriver.name="gtls" streamDriver.mode="1" streamDriver.authMode="$1")
template(name="parts" type="string" string="{\"head\":\"%pri-text% %timereported:::date-rfc3339% %hostname% %app-name% %msgid%\",\"alert\":%msg%}\n")
ruleset(name="keep") { action(type="omfile" file="$messages" template="parts") }
input(type="imptcp" address="127.0.0.1" port="$plain" ruleset="keep")
input(type="imtcp" address="127.0.0.1" port="$secure" ruleset="keep")
*.* action(type="omfile" file="$scratch/own-messages")
END
    rm -f "$messages" "$scratch/rsyslog.pid"
    in_background rsyslogd -n -f "$scratch/rsyslog.conf" -i "$scratch/rsyslog.pid"
    await listens "$plain" && await listens "$secure"
}

# make_starts FILE COMMAND_LINE...: a trace in which each start raises one alert under $scratch/rule.yml.
make_starts() {
    cat >"$scratch/rule.yml" <<'END'
title: Any start
logsource: {product: windows, category: process_creation}
detection: {start: {Image|endswith: '.exe'}, condition: start}
level: high
END
    printf '%s\n' "${@:2}" | jq --raw-input --compact-output '{Channel: "Microsoft-Windows-Sysmon/Operational", EventID: 1,
        Computer: "PC \(input_line_number % 3)", UtcTime: "2026-01-02 03:04:05.678", ProcessId: input_line_number,
        Image: "C:\\a.exe", CommandLine: .}' >"$1"
}

send() {
    procwake scan --quiet --format json --rules "$scratch/rule.yml" "$@"
}

# start_sending ARGUMENT...: sends in the background, and leaves the process id in $scan. The last command's output is
# cleared here, since a test could otherwise read it before the background shell has opened the files.
start_sending() {
    : >"$stdout" 2>"$stderr"
    last_command="send $*"
    send "$@" >>"$stdout" 2>>"$stderr" &
    scan=$!
}

# expect_all_in FILE [FILTER]: it has each alert that the last command printed, once or more, and no other.
expect_all_in() {
    expect_equal "$(jq --raw-output "${2:-}.event.id" "$1" | sort -u | cksum)" \
        "$(jq --raw-output .event.id "$stdout" | sort -u | cksum)"
    expect test -s "$stdout"
}
