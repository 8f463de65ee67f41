#!/bin/sh
# `hardframe check` when a whole origin, or the resolver, fails.
set -eu
. tests/cli/check_support.sh
live=http://a.hardframe.test:$port/status/200
hole=http://127.0.0.2:$port/gate/never

failures() {
    list "http://$closed/" http://absent.test/ http://no-address.test/ http://refused.example/ \
        http://hidden.onion/ http://hidden.onion.:81/ "https://127.0.0.1:$NGINX_OLD_TLS_PORT/" \
        "https://other.test:$NGINX_TLS_PORT/" "$live"
    check 1 list --resolve "other.test:$NGINX_TLS_PORT:127.0.0.1"
    verdicts dead:-:connection-refused dead:-:name-not-found dead:-:name-not-found unknown:-:dns \
        unknown:-:dns unknown:-:dns unknown:-:tls unknown:-:certificate alive:200:ok
    rows 'select(.verdict == "dead") | .ms >= 3000' 'true true true'
    lacks err resolver
    list "$site/status/200"
    check 3 list --public-only
    verdicts unknown:-:policy
    check 3 list -x "$closed"
    verdicts unknown:-:proxy
}

retries() {
    list "$site/status/503?a"
    check 3 list
    same "$(asked '503?a')" 'HEAD GET GET'
    list "$site/status/503?b"
    check 3 list --retries 0
    same "$(asked '503?b')" 'HEAD GET'
    (cd .. && reply flaky 200 && reply flaky.once 502)
    list "$site/file/flaky"
    check 0 list --method get
    verdicts alive:200:ok
}

one_look_serves_all() {
    { seq -f "http://$closed/%.0f" 3000 && seq -f 'http://lost.test/%.0f' 3000; } >list
    seq 300 | sed "s|.*|http://h&.hardframe.test:$port/to/http://127.0.0.34:$port/far&|" >>list
    echo "$live" >>list
    check 1 list
    same "$(jq -r .verdict out | uniq -c | tr -d ' ' | paste -sd' ')" '1alive 6300dead'
    at_most "$(grep -vc 'not asked' out)" 30
    at_most "$(grep -c 'query.A. lost.test' "$DNSMASQ_LOG")" 30
    rows 'select(.line == 6300) | "\(.redirects) \(.final_url)"' "1 http://127.0.0.34:$port/far300"
    at_most "$(asked /far | wc -w)" 650
}

silence() {
    { seq -f "$hole/a%.0f" 2000 && seq -f "$(at 4)/to/$hole/a%.0f" 200; } >list
    check 3 list -m 0.3
    all unknown 2200
    same "$(jq -r .reason out | sort -u)" timeout-total
    at_most "$(asked ' /gate/never/a' | wc -w)" 40
    list "$hole/b"
    check 3 list --stall-timeout 0.2
    verdicts unknown:-:timeout-stall
    same "$(asked /gate/never/b)" 'HEAD GET'
}

a_probe_finds_an_origin_again() {
    seq -f "$(at 5)/gate/awake/status/200?%.0f" 100 >asleep
    mkfifo list
    begin list -m 0.3 --retries 0
    exec 3>list
    cat asleep >&3
    await has_lines out 100
    touch ../awake
    await probe
    exec 3>&-
    end 0
}
probe() { echo "$(at 5)/status/200" >&3 && grep -q alive out; }

# Slow URLs gather in every slot, and then time out together.
slow_urls_do_not_condemn_their_origin() {
    for _ in 1 2 3; do seq -f "$(at 6)/gate/never/%.0f" 4 && seq -f "$(at 6)/status/200?%.0f" 20; done >list
    check 0 list -m 1
    same "$(grep -c alive out)" 60
}

no_scheme() {
    list "127.0.0.1:$NGINX_TLS_PORT/hello" "127.0.0.1:$NGINX_PORT/hello" "127.0.0.1:$NGINX_PORT/absent" \
        "$closed/" "other.test:$NGINX_TLS_PORT/hello" "127.0.0.1:$NGINX_OLD_TLS_PORT/hello"
    check 1 list --resolve "other.test:$NGINX_TLS_PORT:127.0.0.1"
    verdicts alive:200:ok alive:200:ok dead:404:not-found dead:-:connection-refused \
        unknown:-:certificate unknown:-:tls
    rows 'select(.line < 3) | .final_url' "$secure/hello $nginx/hello"
}

no_scheme_and_https_times_out() {
    list "127.0.0.7:$port/status/404" "127.0.0.8:$port/status/200"
    check 0 list --connect-timeout 0.5 --retries 0
    verdicts unknown:-:timeout-connect alive:200:ok
}

# Neither an address, a pin nor the hosts file shows that the resolver works.
no_name_resolves() {
    seq -f 'http://absent-%.0f.test/' 40 >list
    printf '%s\n' "$site/to/http://no-address.test/" "http://localhost:$port/status/200" \
        "http://pinned.test:$port/status/200" >>list
    check 0 list --resolve "pinned.test:$port:127.0.0.1"
    same "$(jq -r .reason out | sort | uniq -c | tr -d ' ' | paste -sd' ')" '2ok 41resolver-looks-broken'
    has err 'the resolver looks broken'
}

# earlier_rows LIVE-HOST: the rows of two live URLs, of a list that goes on with missing names.
earlier_rows() {
    list "$site/status/200" "http://a.hardframe.test:$port/status/200"
    seq -f 'http://absent-%.0f.test/' 6 >>list
    check 1 list -o rows
    sed -i "/absent/d; s/\(final_url...http...\)a.hardframe/\1$1/" rows
}

a_name_in_earlier_rows_vouches_for_the_resolver() {
    earlier_rows a.hardframe
    check 1 list -o rows --resume
    same "$(wc -l <rows) $(grep -c name-not-found rows)" '8 6'
    sed '/absent/s/"dead"/"unknown"/' rows >doubted
    check 1 doubted --recheck
    same "$(wc -l <out) $(grep -c name-not-found out)" '6 6'
}

but_only_if_it_still_resolves() {
    earlier_rows gone
    check 0 list -o rows --resume
    same "$(wc -l <rows) $(grep -c resolver-looks-broken rows)" '8 6'
}

a_resolver_that_reaches_the_root_needs_no_live_name() {
    list http://absent.test/
    check 1 list --dns-servers "127.0.0.1:$rooted"
    verdicts dead:-:name-not-found
}

no_resolver() {
    list http://absent.test/
    check 3 list --dns-servers "$closed"
    verdicts unknown:-:dns
    has err 'the resolver looks broken'
    for deadline in -m:timeout-total --connect-timeout:timeout-connect; do
        check 3 list --dns-servers "127.0.0.1:$silent" "${deadline%:*}" 0.3 --retries 0
        verdicts "unknown:-:${deadline#*:}"
        has err 'the resolver looks broken'
    done
}

some_addresses_are_not_every_address() {
    for name in crowd six blocked; do echo "http://$name.test:1/"; done >list
    check 3 list --dns-servers "127.0.0.1:$rooted"
    verdicts unknown:-:connect unknown:-:connect unknown:-:connect
}

# Each URL is back from its wait only after its target's record has gone.
a_slow_redirector_does_not_hide_dead_targets() {
    seq 12 | sed "s|.*|$(at 9)/wait/1000/to/http://127.0.1.&:$port/|" >list
    check 1 list --per-host 1
    all dead 12
}

hanging_after_a_redirect_or_on_head() {
    seq -f "$(at 10)/to//gate/never/c%.0f" 200 >list
    check 3 list -m 0.3
    at_most "$(asked ' /gate/never/c' | wc -w)" 40
    touch ../shy.HEAD
    (cd .. && reply shy 200)
    seq -f "$(at 11)/file/shy?%.0f" 100 >list
    check 0 list -m 1
    all alive 100
    at_most "$(asked shy | grep -o HEAD | wc -l)" 8
}

first_log=$DNSMASQ_LOG
# shellcheck disable=SC2046 # One word for each address.
start_dnsmasq --host-record=a.root-servers.net,127.0.0.1 --host-record=six.test,::1 \
    --address=/blocked.test/0.0.0.0 $(seq -f --host-record=crowd.test,127.0.0.%.0f 9)
rooted=$DNSMASQ_PORT
start_dnsmasq
silent=$DNSMASQ_PORT DNSMASQ_LOG=$first_log
kill -STOP "$server_pid"

for case in failures retries one_look_serves_all silence a_probe_finds_an_origin_again \
    slow_urls_do_not_condemn_their_origin no_scheme no_scheme_and_https_times_out no_name_resolves \
    a_resolver_that_reaches_the_root_needs_no_live_name no_resolver \
    a_name_in_earlier_rows_vouches_for_the_resolver but_only_if_it_still_resolves \
    some_addresses_are_not_every_address a_slow_redirector_does_not_hide_dead_targets \
    hanging_after_a_redirect_or_on_head; do
    aside $case
done
gather
echo "$0: every case passed"
