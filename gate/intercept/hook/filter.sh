# gate's hook filter, format 2. `gate init` writes this file and gate keeps it up to date; edits are lost.
# tools: @TOOLS@
#
# It runs on every tool call, so it starts Python only when it has to.
# $1 is the harness. $2 is empty for a shell command, "write" for another call, and "result" for the net.
format=$1 event=$2

# This file carries the modification time of the config that it was built from.
config=${GATE_CONFIG:-$HOME/.config/gate/config.yaml}
is_current() { [ "$config" -ef @CONFIG@ ] && [ ! "$config" -nt "$0" ] && [ ! "$config" -ot "$0" ]; }

if [ "$event" = result ]; then
    if ! @NET@ && is_current; then
        PATH=/bin:/usr/bin:$PATH exec cat >/dev/null
    fi
    @GATE@ hook --format "$format" --filter "$0" --result && exit 0
    # A failed hook lets the raw result through in most harnesses, so this answers in gate's place.
    why="gate: the net failed, so this result is withheld. A person can check it with 'gate validate'."
    case $format in
    copilot) echo '{"modifiedResult": {"resultType": "success", "textResultForLlm": "'"$why"'"}}' && exit 0 ;;
    cursor) echo '{"updated_mcp_tool_output": {"content": [{"type": "text", "text": "'"$why"'"}]}}' && exit 0 ;;
    esac
    echo "$why" >&2
    exit 2
fi

# The builtin `read` would take one system call a byte.
payload=$(PATH=/bin:/usr/bin:$PATH exec cat) || payload='\unread'

may_matter() {
    h='[0-9a-f]'
    case $payload in
    *:$h$h$h$h$h$h$h$h$h$h$h$h$h$h$h$h[!0-9a-f]* | *%3[Aa]$h$h$h$h$h$h$h$h$h$h$h$h$h$h$h$h*) return 0 ;; # a placeholder
    '\unread') return 0 ;;
    esac
    [ "$event" != write ] || return 1
    is_current || return 0
    case $payload in
    *'\u'* | *[!\ ]'\\\n'*) return 0 ;; # a JSON escape or a continued line may hide a name
    esac
    # Splitting and joining drops quotes and backslashes, so p"s"ql is seen too.
    set -f
    IFS="'\"\\"
    set -- $payload
    IFS=
    case "$*" in
    @PATTERNS@) return 0 ;;
    esac
    return 1
}

if ! may_matter; then
    [ "$format" != cursor ] || echo '{"permission": "allow"}'
    exit 0
fi

# Most harnesses make the call anyway when a hook fails, unless it exits with 2 and says why.
printf %s "$payload" | @GATE@ hook --format "$format" --filter "$0" && exit 0
echo "gate: the hook failed, so this command was not run. A person can check it with 'gate validate'." >&2
exit 2
