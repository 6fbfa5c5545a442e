#!/usr/bin/env bash
# procwake.exe top on Wine's console, from a database and live.
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"
# shellcheck source=tests/history/tmux.sh
source tests/history/tmux.sh

wine_start
cp tests/fixtures/history-v1.db "$scratch/story.db"
start "${wine_loader[@]}" "$PROCWAKE" top --db story.db
shows '└ whoami.exe'
expect has_colour
keys 2
shows 'Office starts a shell'
keys Down Enter
shows '── whoami.exe, PID 820'
keys e
shows 'Saved 1 row'
expect_json 'map(.pid)' '[820]' "$scratch/procwake-export-1.json"
keys / ü b Enter
shows '1 of 11 processes'
keys q
shows 'ended with 0'

# Wine has no ETW, so this is the fall-back to snapshots.
start "${wine_loader[@]}" "$PROCWAKE" top
shows 'events/s'
keys /
shows 'Search:'
keys p r o c w a k e Enter
shows 'Enter jump'
shows 'procwake.exe top'
shows 'p pause'
keys Escape
shows 'Enter details' # or the next key would be taken as Alt with it
exec {lingering}> >("${wine_loader[@]}" cmd /k rem lingers &>/dev/null) # it lives until its input is closed
keys / l i n g e r Enter
shows 'rem lingers'
exec {lingering}>&-
keys q
shows 'ended with 0'

finish
