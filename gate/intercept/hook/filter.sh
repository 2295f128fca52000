# gate's hook filter, format 1. `gate init` writes this file and gate keeps it up to date; edits are lost.
# tools: @TOOLS@
#
# It runs on every shell command, so it starts Python only when it has to.
# The builtin `read` would take one system call a byte.
payload=$(PATH=/bin:/usr/bin:$PATH exec cat) || payload='\unread'

# This file carries the modification time of the config that it was built from.
config=${GATE_CONFIG:-$HOME/.config/gate/config.yaml}
if [ "$config" -ef @CONFIG@ ] && [ ! "$config" -nt "$0" ] && [ ! "$config" -ot "$0" ]; then
    case $payload in
    *'\u'* | *[!\ ]'\\\n'*) ;; # a JSON escape or a continued line may hide a name
    *)
        # Splitting and joining drops quotes and backslashes, so p"s"ql is seen too.
        format=$1
        set -f
        IFS="'\"\\"
        set -- $payload
        IFS=
        case "$*" in
        @PATTERNS@) set -- "$format" ;;
        *)
            [ "$format" != cursor ] || echo '{"permission": "allow"}'
            exit 0
            ;;
        esac
        ;;
    esac
fi

# Most harnesses run the command anyway when a hook fails, unless it exits with 2 and says why.
printf %s "$payload" | @GATE@ hook --format "$1" --filter "$0" && exit 0
echo "gate: the hook failed, so this command was not run. A person can check it with 'gate validate'." >&2
exit 2
