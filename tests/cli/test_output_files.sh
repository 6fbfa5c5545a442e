#!/usr/bin/env bash
# No output destroys an input, another output or a file of another type, and none shows events to other users.
source "$(dirname "$0")/../support/shell.sh"

cp samples/intrusion.etl "$scratch/trace.etl"
cd "$scratch" || exit 1
umask 022
cat >rule.yml <<'END'
title: Any start
logsource: {product: windows, category: process_creation}
detection: {start: {Image|endswith: '.exe'}, condition: start}
examples: {match: [{Image: 'C:\a.exe'}]}
END
procwake pack keygen site >/dev/null 2>&1
procwake events trace.etl >recording.jsonl
echo '<Events><Event/></Events>' >export.xml
ln -s trace.etl link.html
build=(pack build --key site.key --name site --version 1)

# refused MESSAGE ARGUMENT...: the command fails, and every file is as it was.
refused() {
    local before
    before=$(find . -type f -exec cksum {} + | sort)
    run procwake "${@:2}"
    expect_status 2
    expect_error "$1"
    expect_equal "$(find . -type f -exec cksum {} + | sort)" "$before"
}

refused 'also given to --key' "${build[@]}" --output ./site.key rule.yml
refused 'also an input' "${build[@]}" --output rule.yml rule.yml
refused 'is not a pack' "${build[@]}" --output rule.yml .
refused 'also given to --rules' rules test --rules rule.yml --junit rule.yml
refused 'is not a JUnit file' rules test --rules rule.yml --junit export.xml
refused 'also an input' scan --stats trace.etl trace.etl
refused 'also an input' scan --report link.html trace.etl
refused 'is not a file of counters' scan --stats recording.jsonl trace.etl
refused 'is not a report' history --report link.html recording.jsonl
refused 'also given to --stats' scan --db new.db --stats "$PWD/new.db" trace.etl
refused 'must be a plain file' scan --db - trace.etl
refused 'alerts go to standard output' scan --report - trace.etl
refused 'alerts go to standard output' watch --record /dev/stdout
refused 'alerts go to standard output' stream --metrics - kafka://127.0.0.1:1/events
refused 'never replaces a file' record recording.jsonl
refused 'never replaces a file' pack keygen site
if [[ -e /dev/stdout ]]; then
    refused 'also standard output' scan --stats "$stdout" trace.etl
fi

# Each replaces an older file of its own type, and a link stays a link.
touch counters.json
ln -s counters.json counters-link
for _ in 1 2; do
    expect procwake scan --quiet --stats counters-link --report page --db history.db trace.etl >/dev/null
    expect procwake rules test --rules rule.yml --junit junit.xml >/dev/null
    expect procwake "${build[@]}" --output pack.zip rule.yml >/dev/null
done
expect test -L counters-link
expect_json '.[0].alerts > 0' true counters.json
expect_equal "$(stat -c %a page history.db site.key | xargs)" '600 600 600'
expect_equal "$(stat -c %a counters.json junit.xml pack.zip site.pub | xargs)" '644 644 644 644'

# A write that fails part of the way leaves the older report, and nothing beside it.
cp page page.before
run bash -c 'trap "" XFSZ; ulimit -f 40; "$@"' - "$PROCWAKE" history --db history.db --report page
expect_status 2
expect cmp page page.before
expect_equal "$(find . -name '*.new')" ''

# A pipe is written into, and standard output keeps what came before.
mkfifo pipe
for command in "rules test --rules rule.yml --junit" "${build[*]} rule.yml --output" "scan trace.etl --stats"; do
    cat pipe >piped &
    read -ra words <<<"$command"
    run procwake "${words[@]}" pipe
    wait $!
    expect test -p pipe -a -s piped
done
run procwake scan --format json --stats /dev/stdout trace.etl
expect_json '.[-1].alerts == length - 1'

# A document has standard output to itself.
run procwake rules test --rules rule.yml --junit -
expect_status 0
expect cmp "$stdout" junit.xml
expect procwake "${build[@]}" --output - rule.yml >printed.zip
expect procwake pack verify --key site.pub printed.zip
finish
