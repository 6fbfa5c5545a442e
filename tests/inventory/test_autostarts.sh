#!/usr/bin/env bash
# `autostarts` and `scan` on synthetic collections.
source "$(dirname "$0")/../support/shell.sh"
source tests/inventory/collection.sh
cd "$scratch" || exit 1

cat >found.yml <<'END'
title: Script set to start
id: script
logsource: {product: windows, category: autostart_found}
detection: {script: {AutostartCommand|endswith: .vbs}, condition: script}
level: high
---
title: Launched by an entry
id: launched
logsource: {product: windows, category: process_creation}
detection: {entry: {AutostartKind: run_key}, condition: entry}
END
list() {
    run procwake autostarts --rules found.yml --format json "$@"
}
lines='map([.kind, .name, .command, .user] | join("|")) | sort | .[]'

make_machine case/pc1/C pc1
list --all case
expect_status 0
expect_json "$lines" 'boot_execute|HKLM\System\CurrentControlSet\Control\Session Manager\BootExecute|autocheck autochk *|
com_hijack|HKU\S-1-5-21-1-2-3-1001_Classes\CLSID\{1}\InprocServer32\(Default)|C:\Users\ann\hijack.dll|ann
run_key|Tray|C:\Program Files (x86)\Tray\tray32.exe|
run_key|Tray|C:\Program Files\Tray\tray.exe|
run_key|Updater|wscript.exe C:\Users\Public\update.vbs|ann
run_key|\x00Quiet|C:\Users\ann\quiet.exe|ann
scheduled_task|\Ghost|C:\ghost.exe -q|
scheduled_task|\Vendor\Nightly|C:\Vendor\nightly.exe|
service|Backup|"C:\Program Files\Backup\agent.exe" -s|
service|Null|System32\drivers\Null.sys|
service|Spooler|%SystemRoot%\System32\spoolsv.exe|
shell_extension|HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Explorer\Browser Helper Objects\{11111111-2222-3333-4444-555555555555}|C:\Program Files\Helper\helper.dll|
startup_folder|Notes.lnk|"C:\Program Files\Notes\notes.exe" --tray|ann
startup_folder|Startup|%USERPROFILE%\Moved|ann
startup_folder|run.bat|C:\users\ann\moved\run.bat|ann'
expect_json 'map(.host) | unique' '["pc1.example.test"]'
expect_json 'map(select(.hidden) | .kind)' '["run_key","scheduled_task"]'
expect_json '.[0] | [.name, .alerts[0].level, .changed, .location] | join(" ")' \
    'Updater high 2026-01-02T03:04:05.0000000Z HKU\S-1-5-21-1-2-3-1001\Software\Microsoft\Windows\CurrentVersion\Run\Updater'
expect_json '.[] | select(.name == "Backup") | .start_type' 'auto start'
cp "$stdout" whole

# The drive itself, which is searched only in the known places, gives the same.
list --all case/pc1/C
expect cmp whole "$stdout"

list case
expect_json 'map(select(.kind == "service" or .kind == "boot_execute") | .name)' '["Backup"]'
run procwake autostarts --rules found.yml case
expect_output "high         Script set to start"
expect_output "15 entries, 1 with an alert. Left out: 3 that look like Windows' own."

# A second machine, split over two folders as Velociraptor does, and a loop of links.
system_hive 'case/pc2/uploads/ntfs/%5C%5C.%5CC%3A/Windows/System32/config/SYSTEM' pc2
hive 'case/pc2/uploads/auto/C%3A/Users/bob/NTUSER.DAT' <<<'Software\Microsoft\Windows\CurrentVersion\Run|Bob|b.exe'
ln -s .. case/pc1/C/WINDOWS/system32/tasks/Vendor/up
list case
expect_json '.[] | select(.name == "Bob") | .host + " " + .user' 'pc2.example.test bob'
list --all case/pc1/C
expect cmp whole "$stdout"

# Windows' own links among the profiles hide nothing. A user's link can, whether or not its target is on the disk.
make_machine linked/C pc3
ln -s users 'linked/C/Documents and Settings'
ln -s ann 'linked/C/users/Default User'
list --all linked/C
expect_status 0
mv linked/C/users/ann/AppData/Roaming linked/C/elsewhere
for target in ../../../elsewhere 'C:\elsewhere'; do
    ln -sfn "$target" linked/C/users/ann/AppData/Roaming
    list --all linked/C
    expect_status 3
    expect_equal "$(grep -c 'users/ann/AppData/Roaming: a link is not followed' "$stderr")" 1
    expect_json length 14
done

# What may not be read is reported, and the rest is still read.
mkdir -p denied/a-folder
hive denied/b-hive <<<'Software\Microsoft\Windows\CurrentVersion\Run|Unread|a.exe'
hive denied/c-hive <<<'Software\Microsoft\Windows\CurrentVersion\Run|Read|a.vbs'
chmod 0 denied/a-folder denied/b-hive
without_privilege=()
((EUID != 0)) || without_privilege=(setpriv --bounding-set '-dac_override,-dac_read_search')
for command in autostarts scan; do
    run "${without_privilege[@]}" "$PROCWAKE" $command --rules found.yml denied
    expect_status 3
    expect_error 'denied/a-folder: '
    expect_error 'denied/b-hive: '
    expect_output 'Script set to start'
done
chmod 700 denied/a-folder

# A loose hive is told by its keys, and its log is replayed. Without the log, the listing is incomplete.
hive loose/copy <<<'Software\Microsoft\Windows\CurrentVersion\Run|Old|a.exe'
hive later <<<'Software\Microsoft\Windows\CurrentVersion\Run|New|b.exe'
make_hive log loose/copy later loose/COPY.log2
list loose
expect_status 0
expect_json 'map(.name)' '["New"]'
rm loose/COPY.log2
list loose/copy
expect_status 3
expect_json 'map(.name)' '["Old"]'
expect_error "loose/copy: offset 4: the hive was copied while in use"

# Each hive gets its own log, beside another hive or in a folder that differs only in case.
number=0
for name in a/one a/two A/one; do
    hive "logs/$name" <<<'Software\Microsoft\Windows\CurrentVersion\Run|Old|a.exe'
    number=$((number + 1))
    hive later <<<"Software\\Microsoft\\Windows\\CurrentVersion\\Run|$number|b.exe"
    make_hive log "logs/$name" later "logs/$name.LOG2"
done
list logs
expect_status 0
expect_json 'map(.name + " " + .file) | sort' '["1 logs/a/one","2 logs/a/two","3 logs/A/one"]'

# Looking up each of many keys among many others is no circle.
seq 2000 | awk '{
    printf "Classes\\CLSID\\{a%035d}\\InprocServer32||helper%d.dll\n", $1, $1
    printf "Microsoft\\Windows\\CurrentVersion\\Explorer\\Browser Helper Objects\\{A%035d}\n", $1
}' | hive classes/SOFTWARE
list --all classes
expect_status 0
expect_json 'map(select(.location | contains("Browser Helper")) | .command | select(startswith("helper"))) | unique | length' 2000

# Two machines without a name have a task of the same name, and one has a folder that is named like an old copy.
for task in a/Windows/System32/Tasks/Sync b/Windows/System32/Tasks/{Sync,WinSxS/Sync}; do
    mkdir -p "tasks/${task%/*}"
    echo "<Task><Actions><Exec><Command>${task:0:1}.exe</Command></Exec></Actions></Task>" >"tasks/$task"
done
list tasks
expect_json 'map(.name + " " + .command) | sort | .[]' '\Sync a.exe
\Sync b.exe
\WinSxS\Sync b.exe'

sed 's/^id: script/name: by_name/; s/high/informational/; s/.vbs/a.exe/' found.yml >mild.yml
run procwake autostarts --rules mild.yml --min-level informational --format json tasks
expect_json '.[0].alerts[0] | .level + " " + .rule_id' 'informational by_name'

# An old copy counts on a machine that has nothing else, whatever the other machines have.
system_hive old/pc1/C/Windows/System32/config/SYSTEM pc1
system_hive old/pc1/C/Windows/System32/config/RegBack/SYSTEM earlier
system_hive old/pc2/C/Windows/System32/config/RegBack/SYSTEM pc2
list old
expect_json 'map(.host) | unique' '["pc1.example.test","pc2.example.test"]'

mkdir empty
list empty
expect_status 2
expect_error "empty: it holds no registry hive"
run procwake autostarts
expect_status 2
expect_error "this is not Windows"

# A long list is cut to a screen, and hostile text stays text.
{
    for number in {1..200}; do echo "Software\\Microsoft\\Windows\\CurrentVersion\\Run|App$number|C:\\Apps\\$number.exe"; done
    printf '%s|A|C:\\\e[2J%05000d\n' 'Software\Microsoft\Windows\CurrentVersion\Run' 0
} | hive many/NTUSER.DAT
run procwake autostarts --rules found.yml many
expect_equal "$(wc -l <"$stdout") $(wc -L <"$stdout")" "31 120"
expect_output "Left out: 171 run_key"
expect_no_output $'\e'

# `scan` reads the hives beside the logs, and ties a start to an entry that no log shows being set.
rm -r case/pc2 case/pc1/C/WINDOWS/system32/tasks/Vendor/up
jq --compact-output --null-input '{Channel: "Microsoft-Windows-Sysmon/Operational", EventID: 1,
    Computer: "PC1.example.test", UtcTime: "2026-01-01 08:00:00.000", ProcessId: 8, ProcessGuid: "{8}",
    Image: "C:\\Program Files\\Tray\\tray.exe", CommandLine: "\"C:\\Program Files\\Tray\\tray.exe\"",
    ParentImage: "C:\\Windows\\explorer.exe"}' >case/pc1/sysmon.json
rm case/pc1/C/users/ann/AppData/Roaming/Microsoft/Windows/*/Programs/Startup/desktop.ini
run procwake scan --rules found.yml --format json --db case.db case
expect_status 0
expect_json 'map(.rule.id)' '["script","launched"]'
expect_json '.[0].procwake.source.file' case/pc1/C/users/ann/ntuser.dat
list --db case.db case
expect_json 'map(select(.last_launch) | .command + " " + .last_launch)[]' \
    'C:\Program Files\Tray\tray.exe 2026-01-01T08:00:00.0000000Z'
run procwake history --db case.db --autostarts
expect_output Updater
expect_no_output Spooler

# The independent readers agree with the writer, and so with our readers.
need_command hivexget lnkinfo
expect_equal "$(hivexget case/pc1/C/WINDOWS/system32/CONFIG/system 'ControlSet002\Services\Backup' ImagePath)" \
    '"C:\Program Files\Backup\agent.exe" -s'
for form in items location variables; do
    make_hive $form 'C:\Tools\long name.exe' '-x y' tool.lnk
    run lnkinfo tool.lnk
    expect_output 'long name.exe'
    expect_output '-x y'
done
finish
