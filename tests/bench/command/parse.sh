#!/bin/sh
# The workloads of `hardframe parse`. It has no peer, so the floor is `cksum`, which does little
# more than read the same input.
# shellcheck disable=SC2154 # prepare_get makes the large bodies.

responses=300000

prepare_parse() {
    awk -v count=$responses 'BEGIN {
        for (n = 0; n < count; n++) {
            body = sprintf("{\"id\":%d,\"name\":\"item %d\"}\n", n, rand() * 10 ^ (n % 9))
            printf "%s", body >"small-bodies"
            printf "HTTP/1.1 200 OK\r\nServer: nginx\r\nDate: Tue, 15 Nov 1994 08:12:%02d GMT\r\n" \
                "Content-Type: application/json; charset=utf-8\r\nETag: \"%x\"\r\n" \
                "Cache-Control: max-age=%d\r\nContent-Length: %d\r\n\r\n%s",
                n % 60, rand() * 2 ^ 31, rand() * 10 ^ (n % 7), length(body), body
        }
    }' >root/small.http
    printf 'HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n' "$(wc -c <root/large)" |
        cat - root/large >root/large.http
    awk 'BEGIN { printf "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" }
         { chunk = chunk $0 "\n" }
         NR % 100 == 0 { printf "%x\r\n%s\r\n", length(chunk), chunk; chunk = "" }
         END { printf "0\r\n\r\n" }' root/text >root/chunked.http
}

# race_parse INPUT FORM READER EXPECTED: READER takes the output through a pipe.
race_parse() {
    option=--$2 input=root/$1.http
    sum=$(cksum <"$input")
    [ "$2" != text ] || option=
    measure "parse-$1-$2-file" hardframe "hardframe parse $option $input | $3" 'cat out' "$4"
    measure "parse-$1-$2-file" cksum "cksum <$input" 'cat out' "$sum"
    measure "parse-$1-$2-pipe" hardframe "cat $input | hardframe parse $option | $3" 'cat out' "$4"
    measure "parse-$1-$2-pipe" cksum "cat $input | cksum" 'cat out' "$sum"
}

race_all_parses() {
    race_parse small text 'wc -l' $((10 * responses - 1))
    race_parse small json 'wc -l' $responses
    measure parse-small-json-file/clang hardframe 'hardframe-clang parse --json root/small.http | wc -l' \
        'cat out' $responses
    race_parse small body cksum "$(cksum <small-bodies)"
    race_parse large text "grep -c '^ok.* $(wc -c <root/large)-byte'" 1
    race_parse large json "grep -c 'ok.*body_bytes.:$(wc -c <root/large),'" 1
    race_parse large body cksum "$large_sum"
    race_parse chunked body cksum "$text_sum"
}
