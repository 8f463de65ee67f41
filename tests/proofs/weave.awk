# Copies a source of the parser, and gives the Nth loop of each function two macros that a harness
# may define: LOOP_function_N, its contract, and ROUND_function_N, ghost code that starts its body.
#
# CBMC checks a loop's first round apart from the others, which doubles the work. So each loop
# gets a first round that does nothing, in which `idle` is true.

function fail(message) {
    print FILENAME ":" FNR ": " message >"/dev/stderr"
    exit 1
}

# Code that never runs, so that what an invariant calls is not dropped as unused.
function start_body() {
    print "#define __CPROVER_assigns(...)\n#define __CPROVER_decreases(...)"
    print "#define __CPROVER_loop_invariant(...) (void)(__VA_ARGS__);\n#define __CPROVER_loop_entry"
    print "if (0) { LOOP_" loop " }"
    print "#undef __CPROVER_assigns\n#undef __CPROVER_decreases"
    print "#undef __CPROVER_loop_invariant\n#undef __CPROVER_loop_entry"
    print "#line " FNR "\nROUND_" loop
}

function open_loop(    part) {
    print "#ifndef LOOP_" loop "\n#define LOOP_" loop "\n#endif"
    print "#ifndef ROUND_" loop "\n#define ROUND_" loop "\n#endif"
    print "#line " FNR
    closers[++depth] = substr(header, 1, match(header, /[^ ]/) - 1) "}"
    sub(/do \{$/, "for (;;) {", header)
    if (sub(/^ +while \(/, ";", header)) sub(/\) \{$/, ";) {", header)
    sub(/^ +for \(/, "", header)
    sub(/\) \{$/, "", header)
    if (split(header, part, ";") != 3) fail("cannot read this loop")
    printf "{ _Bool idle = 1; for (%s; idle || (%s); ", part[1], part[2] ~ /[^ ]/ ? part[2] : 1
    printf "idle ? (void)(idle = 0) : (void)(%s)) ", part[3] ~ /[^ ]/ ? part[3] : 0
    print "LOOP_" loop " { if (idle) continue;"
}

/^[A-Za-z].*\(/ && match($0, /[a-z_0-9]+\(/) {
    function_name = substr($0, RSTART, RLENGTH - 1)
    loops = 0
}

/^ +(for \(|while \(|do \{)/ { loop = function_name "_" ++loops }

loop != "" {
    header = header $0
    if (/\{$/) {
        open_loop()
        start_body()
        loop = header = ""
    }
    next
}

depth > 0 && index($0, closers[depth]) == 1 {
    closing = 1
    # CBMC takes no contract on a `do`.
    ends_do = sub(/\} while /, "if (!")
}

closing && /[;}]$/ {
    if (ends_do) sub(/;$/, ") break; }")
    $0 = $0 " }"
    closing = 0
    depth--
}

{ print }
