# shellcheck shell=bash
# Completes gesso's commands, options, engines and keys, all of which it asks the program for. The rest are files.
_gesso() {
    local program=$1 word=$2 before=$3 choices=
    if [ "$COMP_CWORD" = 1 ]; then
        choices=$("$program" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
    else
        case "$COMP_CWORD ${COMP_WORDS[1]} $before $word" in
        *" -e "* | *" --engine "* | "2 engines engines "[!-]* | "2 engines engines ")
            choices=$("$program" engines | sed -n 's/^\([[:alnum:]_-]\+\)\(:.*\)\?$/\1/p') ;;
        *" -s "* | *" --set "*)
            choices=$("$program" profile keys | sed -n '/^## /q; s/^| .\([a-z_.]*\). .*/\1=/p')
            compopt -o nospace 2>/dev/null ;;
        *" -"*) [[ $word != -* ]] || choices=$("$program" "${COMP_WORDS[1]}" --help | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p') ;;
        "2 farm "*) choices="submit export status resume" ;;
        "2 plugin "*) choices="new check" ;;
        "2 profile "*) choices="show check keys schema" ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _gesso gesso
