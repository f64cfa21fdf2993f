# Completes warpline's command line in bash. The bash-completion package is not required.

# Sets the caller's `commands`, and for the command $1 `runs_program` and what follows each option.
_warpline_describe() {
  : "$1"
  # @FACTS@
}

# _warpline_offer COMPGEN_OPTION…
_warpline_offer() {
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$word")
}

# With nothing on offer, bash completes file names, unless that is turned off.
_warpline_offer_value() {
  [[ $1 == file ]] || compopt +o default
  case $1 in
    choice*) _warpline_offer -W "${1#choice }" ;;
    folder) compopt -o dirnames ;;
    host) _warpline_offer -A hostname ;;
  esac
}

# Hands the line from word $1 on to that program's own completion.
_warpline_offer_program() {
  if declare -F _command_offset >/dev/null; then
    _command_offset "$1"
  elif (($1 == COMP_CWORD)) && [[ $word != */* ]]; then
    _warpline_offer -c
  fi
}

_warpline() {
  local word=$2 command=${COMP_WORDS[1]} commands='' runs_program='' pending='' at=2
  local -A kinds=()
  COMPREPLY=()

  _warpline_describe "$command"
  if ((COMP_CWORD == 1)) && [[ $word != -* ]] || [[ $COMP_CWORD == 2 && $command == help ]]; then
    _warpline_offer -W "$commands help"
    return
  fi
  if [[ -z $runs_program ]]; then
    _warpline_describe record
    ((COMP_CWORD > 1)) || kinds[--version]=nothing
    at=1
  fi

  # Bash splits words at "=" and ":", as in --env=NAME=VALUE.
  for (( ; at < COMP_CWORD; at++)); do
    case ${COMP_WORDS[at]} in
      [=:]) pending=${pending:-text} ;;
      --)
        ((runs_program == 0)) || _warpline_offer_program $((at + 1))
        return
        ;;
      -?*) pending=${kinds[${COMP_WORDS[at]}]:-nothing} pending=${pending#nothing} ;;
      *)
        if [[ -z $pending ]] && ((runs_program)); then
          _warpline_offer_program "$at"
          return
        fi
        pending=''
        ;;
    esac
  done

  if [[ -n $pending ]]; then
    _warpline_offer_value "$pending"
  elif [[ $word == -* ]]; then
    _warpline_offer -W "${!kinds[*]}"
  elif ((runs_program)); then
    _warpline_offer_program "$COMP_CWORD"
  fi
}

complete -o default -F _warpline warpline
