#!/usr/bin/env bash
# --send to librdkafka's mock cluster.
source "$(dirname "$0")/../support/shell.sh"
source tests/outputs/servers.sh
need_command kcat
coproc mock { exec "$PROCWAKE_BUILD_DIR/kafka_mock_posix" alerts 3 late 1 2>/dev/null; }
servers+=($!)
read -r brokers <&"${mock[0]}" || skip 'this build has no Kafka'
trace=$scratch/trace.jsonl
make_starts "$trace" {1..300}

consume() {
    kcat -C -b "$brokers" -t "$1" -e -q -X fetch.wait.max.ms=10 -f '{"key":"%k","alert":%s}\n' >"$scratch/records"
}

printf '# ours\r\nlinger.ms = 1\r\n\r\n' >"$scratch/settings"
run send "$trace" --send "kafka://$brokers/alerts#settings-file=$scratch/settings"
expect_status 0
consume alerts
expect_all_in "$scratch/records" .alert
expect_json 'length == 300 and all(.key == .alert.host.name)' true "$scratch/records"

while read -r line message; do
    echo "$line" >"$scratch/settings"
    run send "$trace" --send "kafka://$brokers/alerts#settings-file=$scratch/settings"
    expect_status 2
    expect_error "settings:1: $message"
    expect_no_error hunter2
done <<'END'
acks=0 procwake sets this itself
sasl.pasword=hunter2 librdkafka has no such setting
linger.ms=hunter2 librdkafka does not take this value
hunter2 it is not NAME=VALUE
END

# A broker that stays down fails the command, and one that comes back gets everything.
echo down >&"${mock[1]}"
echo message.timeout.ms=300 >"$scratch/settings"
run send "$trace" --send-wait 500ms --send "kafka://$brokers/late"
expect_status 2
expect_error '300 of the alerts did not reach'
start_sending "$trace" --send "kafka://$brokers/late#settings-file=$scratch/settings"
await grep -q 'fails, so its alerts wait' "$stderr"
: >"$scratch/settings" # On a busy machine, so short a time-out also fails tries at a broker that is up.
echo up >&"${mock[1]}"
expect wait "$scan"
consume late
expect_all_in "$scratch/records" .alert
finish
