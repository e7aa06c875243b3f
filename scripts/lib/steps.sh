# Sourced by the scripts that run several checks and report every failure.

failures=()

# The comment at the top of the script, read before the script can change folder.
usage=$(sed -n '2,/^set/s/^# \{0,1\}//p' "$0")

show_usage() {
    echo "$usage" >&2
    exit 2
}

# quietly COMMAND...: shows what the command prints only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}

# step TITLE COMMAND...: stops the command at its first failure, and goes on to the next step.
step() {
    echo "== $1"
    local TIMEFORMAT="== $1 took %0R s (processor: %0U s user, %0S s system)"
    set +e
    time (set -e && "${@:2}")
    [ $? = 0 ] || failures+=("$1")
    set -e
}

# finish: exits with 1 if any step failed.
finish() {
    [ ${#failures[@]} -gt 0 ] || return 0
    printf 'Failed: %s\n' "${failures[@]}" >&2
    exit 1
}
