# shellcheck shell=bash
# Completion for sched. Commands and options come from the program's own help.

_sched() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]} choices=
  if ((COMP_CWORD == 1)); then
    choices=$(sched --help | sed -n '/^Examples/q; s/^  \([a-z-]\{1,\}\) .*/\1/p')
  elif [[ $before == --zone ]]; then
    choices="UTC $(awk '!/^#/ { print $3 }' "${TZDIR:-/usr/share/zoneinfo}/zone.tab")"
  elif [[ $word == -* ]]; then
    choices=$(sched "$command" --help 2>/dev/null | sed -n 's/^  \(-[a-z-]*\) .*/\1/p')
  elif [[ $before == --once ]]; then
    choices=$(sched explain --json "${COMP_WORDS[2]}" 2>/dev/null | sed -n 's/.*"job":"\([^"]*\)".*/\1/p')
  elif [[ $before != --plan && $before != --state && $command == rerun ]]; then
    choices=$(sched history -n 100 2>/dev/null | awk 'NR > 1 { print $1 }')
    # Bash breaks a word at a colon, and replaces only what follows it.
    local typed=${COMP_LINE:0:COMP_POINT}
    typed=${typed##* }
    if [[ $typed == *:* && $COMP_WORDBREAKS == *:* ]]; then
      word=${typed##*:}
      choices=$(awk -v job="${typed%:*}:" 'index($0, job) == 1 { print substr($0, length(job) + 1) }' <<<"$choices")
    fi
  elif [[ $before != --plan && $before != --state && $command =~ ^(remove|pause|resume|trigger|backfill|stop|history|logs|stats|why)$ ]]; then
    choices=$(sched list 2>/dev/null | awk 'NR > 1 { print $1 }')
  fi
  COMPREPLY=()
  local choice
  for choice in $choices; do
    [[ $choice == "$word"* ]] && COMPREPLY+=("$choice")
  done
  return 0
}
complete -o default -F _sched sched
