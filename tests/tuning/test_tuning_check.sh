#!/usr/bin/env bash
# procwake rules check: each finding, its innocent neighbour, and which rules can fire.
source "$(dirname "$0")/../support/shell.sh"
source tests/tuning/events.sh

run procwake rules check --rules builtin --rules samples/rules
expect_status 0
expect_output "0 findings"
expect_no_output "Scans are slower"
cd "$scratch" || exit 1
starts='category: process_creation'

rule anywhere 'definition: any log' 'a: [word], condition: a' >r.yml
run procwake rules check --rules r.yml
expect_status 0
expect_output $'while a rule has no category or service:\n  Rule anywhere'

# Log source, detection, findings, and words of the message.
while IFS='~' read -r source detection codes words; do
    rule trial "${source:-$starts}" "$detection" >r.yml
    run procwake rules check --rules r.yml --format json
    expect_json 'map(.finding) | join(" ")' "$codes"
    expect_json 'all(.file == "r.yml" and .line >= 4)'
    expect_status "$((${#codes} > 0))"
    expect_output "$words"
done <<'END'
~a: {Comandline: x}, condition: a~unknown-field~did you mean 'CommandLine'?
~a: {TargetObject: x}, condition: a~unknown-field~no field TargetObject in process_creation
~a: {Image|fieldref: ParentImag}, condition: a~unknown-field~'ParentImage'?
~a: {LifetimeMs|lt: 5}, condition: a~unknown-field~
~a: {OriginalFileName: x, AncestorImages: y, ProcessId: 4}, condition: a~~
service: system~a: {EventId: 1}, condition: a~unknown-field~'EventID'?
service: system~a: {Anything: 1}, condition: a~~
~a: {Image|endwith: x}, condition: a~refused~endswith
~a: {Image: x}, b: {Image: y}, condition: a~unused-selection~does not use b
~a: {Image: x}, filter_main_b: {Image: y}, condition: a and 1 of filter_*~inverted-filter~not 1 of filter_*
~a: {Image: x}, filter_main_b: {Image: y}, condition: a and not 1 of filter_*~~
~a: {Image: x}, filter: {User: y}, condition: a and filter~~
~a: {CommandLine|re: '^id=(\w+\s?)+;$'}, condition: a~runaway-regex~a run of 'a'
~a: {CommandLine|re: '^(?:[0-9]+)*x$'}, condition: a~runaway-regex~
~a: {CommandLine|re: '^(\w+,)+;$'}, condition: a~~
~a: {Image: 'C:\Temp\*'}, condition: a~escaped-wildcard~
~a: {Image: 'C:\Temp\\*', CommandLine: 'dir \*'}, condition: a~~
~a: {ParentRules: trail}, condition: a~unknown-rule~did you mean trial?
category: proces_creation~a: {Image: x}, condition: a~unknown-logsource~'process_creation'?
END

rule r "$starts" 'a: {Image: x}, condition: a' >r.yml
while IFS='~' read -r source condition codes; do
    echo "{title: F, logsource: {$source}, filter: {rules: any, b: {User: y}, condition: $condition}}" >f.yml
    run procwake rules check --rules r.yml --rules f.yml --format json
    expect_json 'map(.finding) | join(" ")' "$codes"
done <<END
$starts~not b~
$starts~b~inverted-filter
category: file_event~not b~idle-filter
END

{
    rule needs "$starts" 'a: {Image: x, CurrentDirectory: y}, condition: a'
    rule either "$starts" 'a: [{Image: x}, {CurrentDirectory: y}], condition: a'
    rule excludes "$starts" 'a: {Image: x}, b: {CurrentDirectory: y}, condition: a and not b'
    rule not_null "$starts" 'a: {Image: x}, b: {CurrentDirectory: null}, condition: a and not b'
    rule looked_up "$starts" 'a: {Hashes: x, Company: y}, condition: a'
    rule copied 'category: process_termination' 'a: {CurrentDirectory: x}, condition: a'
    rule derived 'category: file_event' 'a: {ParentImage: x}, condition: a'
    rule entry 'category: autostart_set' 'a: {AutostartKind: service}, condition: a'
    rule pipe 'category: pipe_created' 'a: {PipeName: x}, condition: a'
    rule service 'service: system' 'a: {EventID: 7045, ImagePath: x}, condition: a'
    rule other_id 'service: system' 'a: {Other: x, EventID: 104}, condition: a'
    rule debug_log 'service: ldap' 'a: {EventID: 30}, condition: a'
    rule in_sysmon 'service: sysmon' 'a: {EventID: 16}, condition: a'
    rule no_log '' 'a: {EventID: 104}, condition: a'
    rule good_mark "$starts" 'a: {ParentRules: [pipe, later]}, condition: a'
    rule later "$starts" 'a: {Image: x}, condition: a'
    rule bad_mark "$starts" 'a: {ParentRules: pipe}, condition: a'
    rule own_mark "$starts" 'a: {ParentRules: own_mark}, condition: a'
    correlation both 'type: temporal, rules: [either, pipe], timespan: 1m'
    correlation two_of 'type: temporal, rules: [either, pipe, later], timespan: 1m, condition: {gte: 2}'
    correlation grouped 'type: event_count, rules: [either], group-by: [LogonId], timespan: 1m, condition: {gte: 2}'
} >reach.yml
run procwake rules check --rules reach.yml --against live --format json
expect_status 0
expect_json 'map("\(.rule.id): \(.wants)") | sort | .[]' "bad_mark: a match of the rule pipe
both: a match of the rule pipe
copied: the field CurrentDirectory in process_termination events
debug_log: the ldap log
grouped: the field LogonId
in_sysmon: the sysmon log
needs: the field CurrentDirectory in process_creation events
no_log: event 104 of any Windows log
not_null: the field CurrentDirectory in process_creation events
own_mark: a match of the rule own_mark
pipe: pipe_created events"
run procwake rules check --rules reach.yml --against live --strict
expect_status 1
expect_output "10 of them (47.6%) can fire live."

{
    rule stack 'category: process_access' 'a: {CallTrace|contains: x, GrantedAccess: 0x1410}, condition: a'
    rule thread 'category: create_remote_thread' 'a: {TargetImage: x, StartFunction: y}, condition: a'
    rule signed "$starts" 'a: {Signed: x, SignatureStatus: y}, condition: a'
    rule classic 'category: ps_classic_start' 'a: {Data: x}, condition: a'
    rule logon 'service: security' 'a: {EventID: 4624, LogonType: 9}, condition: a'
    rule task 'service: security' 'a: {EventID: 4698}, condition: a'
    rule zone 'service: dns-server' 'a: {EventID: 6004}, condition: a'
} >policies.yml
run procwake rules check --rules policies.yml --against live --strict
expect_status 0
expect_output "Only with the audit policy Other Object Access Events, 1 rule can fire:"
expect_output "7 of them (100.0%) can fire live."
expect_output "5 of them (71.4%) can on Windows as it is installed; a policy adds 1, and other software 1."
run procwake rules check --rules policies.yml --against live --format json
expect_json 'map("\(.finding) \(.rule.id): \(.wants)") | sort | .[]' "needs-policy task: the audit policy Other Object Access Events
needs-policy zone: a DNS server"

{ sysmon 1 Image=a CurrentDirectory=b LogonId=1 && sysmon 17 PipeName=c; } >trace.jsonl
run procwake rules check --rules reach.yml --against trace.jsonl --format json
expect_json 'map(.rule.id) | sort | join(" ")' "copied debug_log derived entry in_sysmon looked_up no_log other_id own_mark service"
run procwake rules check --against missing.jsonl
expect_status 2
finish
