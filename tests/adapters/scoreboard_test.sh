#!/bin/sh
# The scoreboard counts agreement, waiting and difference, and puts each case in its part.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cat >"$work/topic.txt" <<'END'
case folded
  wire "HTTP/1.1 204 X\r\nA: b\r\n" ^ " c\r\n\r\n"
  expect refused  rule obs-fold
case huge-chunk
  wire "HTTP/1.1 200 X\r\nTransfer-Encoding: chunked\r\n\r\n8000000" ^ "0\r\n"
  expect refused  rule chunk-size-too-large
case long-head
  limit head-bytes 16
  wire "HTTP/1.1 204 X\r\n" ^ "\r\n"
  expect refused  rule head-too-large
case head
  request HEAD
  wire "HTTP/1.1 200 X\r\nContent-Length: 4\r\n\r\n" ^
  expect ok  keep-alive yes
case tunnel
  request CONNECT
  wire "HTTP/1.1 200 X\r\n\r\n" ^ "tunnel"
  expect ok  keep-alive no
case not-modified
  wire "HTTP/1.1 304 X\r\nContent-Length: 4\r\n\r\n" ^
  expect ok
case short
  wire "HTTP/1.1 200 X\r\nContent-Length: 4\r\n\r\nab"
  expect incomplete
case no-host
  request-wire "GET / HTTP/1.1\r\n" ^ "\r\n"
  expect refused  rule host-missing
case long-target
  limit head-bytes 8
  request-wire "GET /abc" ^ "d HTTP/1.0\r\n\r\n"
  expect refused  rule request-line-too-long
case after-declined-upgrade
  request-wire "GET / HTTP/1.1\r\nHost: a\r\nConnection: upgrade\r\nUpgrade: b\r\n\r\n"
               "\r\nHEAD /c HTTP/1.0\r\n\r\n" ^
  after 1
  expect ok  method "HEAD"  target "/c"  asked HEAD
END

"$BUILD/fuzz/scoreboard" "$work" --list >"$work/board"
grep -E '^(  |http-parser: )' "$work/board" | tr -s ' ' >"$work/rows"
diff - "$work/rows" <<'END'
http-parser: topic.txt:1 folded: ok, not refused
http-parser: topic.txt:4 huge-chunk: incomplete, not refused
http-parser: topic.txt:19 not-modified: incomplete, not ok
 obs-fold 1 1 1 0
 chunk-size-too-large 1 1 0+1 0+1
 all 2 2 1+1 0+1
 head-too-large 1 1 0 1
 all 1 1 0 1
 topic 3 3 3 2
 all 3 3 3 2
 topic 1 1 1 1
 all 1 1 1 1
http-parser: topic.txt:25 no-host: ok, not refused
 host-missing 1 1 0 0
 all 1 1 0 0
 request-line-too-long 1 1 0 1
 all 1 1 0 1
 topic 1 1 1 1
 all 1 1 1 1
 all 0 0 0 0
END
echo "adapters/scoreboard: the counts are right"
