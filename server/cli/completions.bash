# Bash cuts words at `@` and `:`, which selectors are full of, and replaces only the last piece.
_toolset_whole_words() {
    local line=${COMP_LINE:0:COMP_POINT} COMP_WORDS
    read -ra COMP_WORDS <<<"$line"
    [[ $line == *[[:space:]] ]] && COMP_WORDS+=("")
    local COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    local word=${COMP_WORDS[COMP_CWORD]}
    _clap_complete_toolset "$1" "$word"
    COMPREPLY=("${COMPREPLY[@]#"${word%"$2"}"}")
}
complete -o nospace -o bashdefault -F _toolset_whole_words toolset
