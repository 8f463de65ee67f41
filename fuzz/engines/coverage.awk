# Turns lcov data into a row for each top-level folder, after listing the lines that never ran.
BEGIN { FS = "[:,]" }

$1 == "SF" {
    file = substr($0, length("SF:" ENVIRON["ROOT"]) + 1)
    folder = substr(file, 1, index(file, "/"))
    if (!(folder in total))
        folders[++folder_count] = folder
    total[folder] = 1
    delete uncounted
    for (line = 1; ENVIRON["ABSENT"] != "" && (getline text <file) > 0; line++)
        if (text ~ "hf_take_lines_(" ENVIRON["ABSENT"] ")\\(scan")
            uncounted[line] = 1
    close(file)
}
# A kernel that this CPU lacks is not counted, nor is the call to it.
ENVIRON["ABSENT"] != "" && file ~ "kernel_(" ENVIRON["ABSENT"] ")" { next }
$1 == "DA" && $2 in uncounted { next }
# Not llvm-cov's own totals of lines, which count as missed the comments and the code under a false
# #if in any inline function that some file leaves unused.
$1 == "DA" {
    count[folder, "lines"]++
    if ($3 > 0)
        count[folder, "lines run"]++
    else
        print file ":" $2 ": never run"
}
$1 == "BRF" || $1 == "BRH" { count[folder, $1] += $2 }

function share(hit, found) {
    return sprintf("%d/%d %.2f%%", hit, found, found == 0 ? 100 : 100 * hit / found)
}

END {
    for (position = 1; position <= folder_count; position++) {
        folder = folders[position]
        print folder, "lines", share(count[folder, "lines run"], count[folder, "lines"]),
            "branches", share(count[folder, "BRH"], count[folder, "BRF"])
    }
}
