#!/usr/bin/env bash
# --send to a real rsyslog, over TCP and TLS.
source "$(dirname "$0")/../support/shell.sh"
source tests/outputs/servers.sh
need_command python3 rsyslogd openssl
make_certificates
trace=$scratch/trace.jsonl

# A long alert stays one message, and text in it starts no other.
make_starts "$trace" {1..298} "$(printf '%020000d' 7) 30 <10>1 - forged - - - - x" 'é % \n'
client=cert-file=$scratch/client.pem,key-file=$scratch/client.key
start_rsyslog x509/certvalid
for url in "syslog+tcp://127.0.0.1:$plain" "syslog+tls://127.0.0.1:$secure#ca-file=$scratch/ca.pem,$client"; do
    run send "$trace" --send "$url"
    expect_status 0
    await has_lines "$messages" 300
    expect_json length 300 "$messages"
    expect_all_in "$messages" .alert
    expect_json '.[0].head' 'local0.err 2026-01-02T03:04:05.678000Z PC_1 procwake alert' "$messages"
    expect_json 'map(select(.alert.procwake.cut)) | length' 1 "$messages"
    kill_server "$server"
    start_rsyslog x509/certvalid
done

# Neither a server that is not trusted nor one that does not trust us counts as having the alerts.
make_starts "$trace" a b c
for settings in "ca-file=$scratch/other-ca.pem,$client" "ca-file=$scratch/ca.pem"; do
    run send "$trace" --send-wait 500ms --send "syslog+tls://127.0.0.1:$secure#$settings"
    expect_status 2
    expect_error '3 of the alerts did not reach'
done
expect test ! -e "$messages"

# Its system takes the bytes while rsyslog is stopped, and they are lost when it is killed. They are sent again.
kill -STOP "$server"
start_sending "$trace" --send "syslog+tcp://127.0.0.1:$plain"
await test -s "$stdout"
sleep 0.5
kill_server "$server"
start_rsyslog x509/certvalid
expect wait "$scan"
await has_lines "$messages" 3
expect_all_in "$messages" .alert
finish
