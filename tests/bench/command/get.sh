#!/bin/sh
# The workloads of start-up and `hardframe get`, whose options curl shares.
# shellcheck disable=SC2154 # The caller sets the variables.

prepare_get() {
    head -c 128M /dev/urandom >root/large
    seq 8000000 >root/text
    gzip -1 --keep root/text
    large_sum=$(cksum <root/large) text_sum=$(cksum <root/text)
    urls 5000 http 8080 | sed 's|//[^:]*|//127.0.0.1|' >pages
    sed 's/^http/https/; s/8080/8443/' pages >secure-pages
}

# race_get WORKLOAD BEFORE AFTER TALLY EXPECTED: the command goes between BEFORE and AFTER.
race_get() {
    for who in $getters; do
        verb=-q
        [ "$who" != hardframe ] || verb='get'
        measure "$1" "$who" "$2 $who $verb -s $3" "$4" "$5"
    done
}

# race_starts WORKLOAD ARGUMENTS
race_starts() { race_get "$1" "$twenty_times" "$2; done" 'grep -c hello out' 20; }

race_all_gets() {
    # The first to write a large file pays for fresh pages, so the order changes.
    getters="hardframe $curls"
    [ $((round % 2)) = 1 ] || getters="$curls hardframe"
    plain=http://127.0.0.1:8080 secure=https://127.0.0.1:8443 trust='--cacert authority.pem'
    twenty_times="for _ in $(seq -s ' ' 20); do"
    for who in $getters; do
        measure start-version-x20 "$who" "$twenty_times $who --version; done" \
            "grep -c '^${who%-*} [0-9]' out" 20
    done
    race_starts start-get-x20 "$plain/page/"
    race_starts start-get-name-x20 http://host0.hardframe.internal:8080/page/
    race_starts start-get-tls-x20 "$trust $secure/page/"
    race_starts start-get-tls-bundle-x20 "--cacert $bundle $secure/page/"
    # conda-forge's curl would read a bundle of its own, without the test authority.
    race_get start-get-tls-system-x20 "$twenty_times CURL_CA_BUNDLE=$bundle" "$secure/page/; done" \
        'grep -c hello out' 20

    race_get get-small-file 'xargs -a pages' '' 'grep -c hello out' 5000
    race_get get-small-pipe 'xargs -a pages' '| grep -c hello' 'cat out' 5000
    race_get get-small-tls 'xargs -a secure-pages' "$trust" 'grep -c hello out' 5000
    race_get get-large-file '' "$plain/large -o saved" 'cksum <saved' "$large_sum"
    race_get get-large-pipe '' "$plain/large | cksum" 'cat out' "$large_sum"
    race_get get-large-tls-file '' "$trust $secure/large -o saved" 'cksum <saved' "$large_sum"
    race_get get-large-tls-pipe '' "$trust $secure/large | cksum" 'cat out' "$large_sum"
    race_get get-gzip '' "--compressed $plain/text -o saved" 'cksum <saved' "$text_sum"
    race_get get-upload-file '' "-T root/large $plain/uploaded" 'cksum <root/uploaded' "$large_sum"
    race_get get-upload-pipe 'cat root/large |' "-T - $plain/uploaded" 'cksum <root/uploaded' \
        "$large_sum"
}
