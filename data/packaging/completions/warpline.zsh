#compdef warpline

# Sets the caller's `subcommands`, and for the command $1 `runs_program` and its options' `specs`.
_warpline_describe() {
  # @FACTS@
}

local -a subcommands specs
local runs_program=

_warpline_describe "$words[2]"
if (( CURRENT == 2 )) && [[ $PREFIX != -* ]]; then
  subcommands+=('help:Explain a command')
  _alternative 'commands:command:{_describe command subcommands}' 'files:program or trace:_files'
  return
elif [[ $words[2] == help ]]; then
  _describe command subcommands
  return
elif [[ -n $runs_program ]]; then
  shift words
  (( CURRENT-- ))
else
  _warpline_describe record
  (( CURRENT > 2 )) || specs+=('--version[Print the version]')
fi

local separator=$words[(i)--]
if (( runs_program && separator < CURRENT )); then
  shift $separator words
  (( CURRENT -= separator ))
  _normal
elif (( runs_program )); then
  _arguments -S $specs '(-)1:program: _command_names -e' '*::argument:_normal'
else
  _arguments -S $specs '*:file:_files'
fi
