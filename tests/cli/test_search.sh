#!/usr/bin/env bash
# procwake search, on the synthetic sample and on synthetic events.
source "$(dirname "$0")/../support/shell.sh"

search() {
    run procwake search --format json "$@"
}

search --text 203.0.113.77 samples/intrusion.etl
expect_status 0
expect_json 'map(select(.kind == "network_connection") | [.host, .fields.ParentImage[-14:]])[0]' \
    '["EXAMPLE-PC","powershell.exe"]'
expect_json '.[0] | keys_unsorted' '["time","host","kind","fields"]'

# Autostart entries are searched when their kind or one of their fields is named, and are the ones that rules see.
cat >"$scratch/entries.yml" <<'END'
title: Any entry
logsource: {product: windows, category: autostart_set}
detection: {entry: {AutostartKind|exists: true}, condition: entry}
END
entries=$(procwake scan --quiet --format json --min-level informational --rules "$scratch/entries.yml" samples/intrusion.etl | wc -l)
expect test "$entries" -gt 0
for options in '--kind autostart_set' '--kind autostart_entry' '--where AutostartLocation|exists=true'; do
    read -ra words <<<"$options"
    search "${words[@]}" samples/intrusion.etl
    expect_json 'map(select(.kind == "autostart_set")) | length' "$entries"
done
search --count-by AutostartTechnique samples/intrusion.etl
expect_json 'map(.count) | add' "$entries"
search samples/intrusion.etl
expect_json 'any(.kind == "autostart_set")' false

cd "$scratch" || exit 1
jq -nc 'def at($second; $pid): {Channel: "Microsoft-Windows-Sysmon/Operational", Computer: "pc.example.test",
        UtcTime: "2026-01-02 03:04:\($second)", ProcessId: $pid, ProcessGuid: "{g\($pid)}"};
    def start($second; $pid; $parent; $line): at($second; $pid) + {EventID: 1, ParentProcessGuid: "{g\($parent)}",
        Image: "C:\\\($line | split(" ")[0])", CommandLine: $line};
    def logon($address; $user): {Channel: "Security", Computer: "dc", EventID: 4624, TimeCreated: "2026-01-02T03:05:00Z",
        IpAddress: $address, TargetUserName: $user};
    start("10.000"; 1; 0; "top.exe"), start("11.000"; 2; 1; "a.exe *.txt"), start("12.000"; 3; 1; "A.EXE b.txt\u001b"),
    at("12.100"; 3) + {EventID: 5}, start("13.000"; 4; 2; "b.exe x=\"y\": {z}"), at("14.000"; 2) + {EventID: 5},
    (range(100; 140) | start("20.000"; .; if . == 100 then 4 else . - 1 end; "deep.exe")),
    logon("192.0.2.1"; "ann"), logon("192.0.2.1"; "ann"), logon("192.0.2.2"; "bob")' >trace.json

while IFS=';' read -r options pids; do
    read -ra words <<<"$options"
    search "${words[@]}" trace.json
    expect_json 'map(.fields.ProcessId | tonumber)' "$pids"
done <<'END'
--text *.TXT;[2]
--text .txt --text b.;[3]
--where CommandLine=a.exe*.txt --kind process_creation;[2]
--where LifetimeMs|lt=200;[3]
--where ParentImage|endswith=\a.exe --where CommandLine|contains="y":;[4]
--where CommandLine|re=^b\.exe.x=;[4]
--kind process_termination --host PC;[3,2]
--tree 3;[3,3]
--tree G138;[138,139]
--since 2026-01-02T03:04:12 --until 2026-01-02T03:04:13;[3,3]
--host p;[]
END
search --tree 2 --kind process_creation trace.json
expect_json length 42 # deeper than an ancestry goes
search trace.json
expect_json length 49

search --kind process_creation --count-by ParentImage,Image trace.json
expect_json 'map([.values.Image, .count])' \
    '[["C:\\top.exe",1],["C:\\b.exe",1],["C:\\deep.exe",1],["C:\\a.exe",2],["C:\\deep.exe",39]]'
expect_json '.[3] | [.first[11:19], .last[11:19]]' '["03:04:11","03:04:12"]'
run procwake search --where EventID=4624 --count-by IpAddress,TargetUserName,Nothing trace.json
expect_output '192.0.2.1 | ann | (none)'
expect_error 'none of the events has the field Nothing'
search --where Commandline=x --where Image=y trace.json
expect_error 'the field Commandline; did you mean CommandLine?'
expect_no_error 'field Image'
run procwake search --text b.txt trace.json
expect_output 'process_creation  A.EXE (3)  A.EXE b.txt<U+001B>'

while IFS=';' read -r option value message; do
    search "$option" "$value" trace.json
    expect_status 2
    expect_error "$message"
done <<'END'
--where;Image;--where takes
--where;Image|endwith=x;endwith
--where;Image|re=(;--where:
--where;ProcessRules=runs_discovery;no loaded rule
--kind;proces_creation;try process_creation
--count-by;Image,;--count-by takes
--text;;--text takes
END
finish
