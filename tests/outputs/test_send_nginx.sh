#!/usr/bin/env bash
# --send over TLS, against a real nginx in front of the stand-in.
source "$(dirname "$0")/../support/shell.sh"
source tests/outputs/servers.sh
need_command python3 nginx openssl
make_certificates
start_collector
port=$(free_port)
echo 'alice:{PLAIN}pass word' >"$scratch/users"
echo 'alice:pass word' >"$scratch/login"
directives="ssl_client_certificate $scratch/ca.pem; ssl_verify_client optional;
    location / { proxy_pass http://$collector; }
    location /small { client_max_body_size 20k; proxy_pass http://$collector; }
    location /moved { return 307 https://127.0.0.1:$port/elsewhere; }
    location /mutual { if (\$ssl_client_verify != SUCCESS) { return 403; } proxy_pass http://$collector; }
    location /login { auth_basic it; auth_basic_user_file $scratch/users; proxy_set_header Authorization '';
                      proxy_pass http://$collector; }"
start_nginx "$port" "$directives"
url=https://127.0.0.1:$port trust=ca-file=$scratch/ca.pem trace=$scratch/trace.jsonl
make_starts "$trace" {1..50} "$(printf '%030000d' 7)" last

run send "$trace" --send "$url/small#$trust" --send "$url/login#$trust,login-file=$scratch/login" \
    --send "$url/mutual#$trust,cert-file=$scratch/client.pem,key-file=$scratch/client.key"
expect_status 0
for name in small login mutual; do expect_all_in "$scratch/$name.jsonl"; done
expect_json 'map(select(.procwake.cut)) | length' 1 "$scratch/small.jsonl"

# None of these reaches the stand-in, and none is waited for.
while read -r address message; do
    run send "$trace" --send "$address"
    expect_status 2
    expect_error "52 of the alerts did not reach"
    expect_error "$message"
done <<END
$url/elsewhere add #ca-file=FILE
$url/elsewhere#ca-file=$scratch/other-ca.pem certificate
https://localhost:$port/elsewhere#$trust subject name
$url/moved#$trust 307: a redirect, which is never followed
$url/mutual#$trust it answered 403
END
expect test ! -e "$scratch/elsewhere.log"

# nginx is killed after a scan has begun, and comes back.
make_starts "$trace" {1..40}
mkfifo "$scratch/pipe"
start_sending "$scratch/pipe" --send "$url/outage#$trust"
{
    kill_server "$server"
    cat "$trace"
} >"$scratch/pipe" # which opens only when the scan opens it too
await grep -q 'fails, so its alerts wait' "$stderr"
start_nginx "$port" "$directives"
expect wait "$scan"
expect_error 'works again'
expect_all_in "$scratch/outage.jsonl"
finish
