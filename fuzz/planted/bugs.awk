# Reads bugs/*.txt. With no variables, prints "NAME FILE KERNEL TARGET" for each bug. With `wanted`
# and `folder`, prints that bug's file from the folder, with the bug planted. An entry is:
#
#   bug NAME
#   file chunks.c      in parser/
#   kernel avx2        only if the bug needs that kernel
#   target proxy_32    only if it is not `model`
#   - OLD TEXT         which must occur exactly once; several lines are joined by newlines
#   + NEW TEXT         likewise; a lone + deletes

function fail(message) {
    print message >"/dev/stderr"
    failed = 1
    exit 1
}

function plant(name,    path, source, line, at) {
    if (!(name in file)) fail("There is no bug called " name)
    path = folder "/" file[name]
    while ((getline line <path) > 0) source = source line "\n"
    at = index(source, before[name])
    if (at == 0) fail(name ": its text is not in " path)
    if (index(substr(source, at + 1), before[name])) fail(name ": its text is in " path " twice")
    printf "%s%s%s", substr(source, 1, at - 1), after[name], substr(source, at + length(before[name]))
}

/^(#|$)/ { next }
$1 == "bug" && NF == 2 && !($2 in kernel) {
    names[++count] = name = $2
    kernel[name] = "portable"
    target[name] = "model"
    next
}
$1 == "file" && NF == 2 { file[name] = $2; next }
$1 == "kernel" && NF == 2 { kernel[name] = $2; next }
$1 == "target" && NF == 2 { target[name] = $2; next }
/^- / { before[name] = before[name] (removed[name]++ ? "\n" : "") substr($0, 3); next }
/^\+( |$)/ { after[name] = after[name] (added[name]++ ? "\n" : "") substr($0, 3); next }
{ fail(FILENAME ":" FNR ": an unknown line, or a name used twice") }

END {
    if (failed) exit 1
    for (number = 1; number <= count; number++) {
        name = names[number]
        if (!(name in file) || !removed[name] || !added[name] || before[name] == after[name])
            fail(name ": needs a file, a - line and a + line that differs")
        if (wanted == "") print name, file[name], kernel[name], target[name]
    }
    if (wanted != "") plant(wanted)
}
