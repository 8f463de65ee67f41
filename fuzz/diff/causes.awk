# Turns the tables of spec/choices.md into the array that causes.h declares.
BEGIN {
    FS = " *[|] *"
    print "#include \"fuzz/diff/causes.h\"\nconst diff_cause diff_causes[] = {"
}
/^## / { by_default = /default/ }
/^[|] `/ {
    gsub(/`/, "")
    printf "{\"%s\", {%s, %s}, \"%s\", \"%s\", %d},\n", $2, stance($4), stance($3), $5, $6, by_default
}
END { print "{0}};" }

function stance(word) { return "DIFF_" (word == "-" ? "UNSAID" : toupper(word)) }
