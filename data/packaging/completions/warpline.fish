# Completes warpline's command line in fish.

function __warpline_wants_command
    set -l words (commandline -opc)
    test (count $words) -eq 1; or test "$words[2..]" = help
end

function __warpline_is -a command
    set -l words (commandline -opc)
    test "$words[2]" = $command
end

# Prints the user's own command line, a word to a line, or fails if it has not begun. The arguments
# are the options that take a value.
function __warpline_find_program
    set -l words (commandline -opc)[3..]
    while string match -q -- '-*' "$words[1]"
        if test $words[1] = --
            string escape -- $words[2..]
            return 0
        end
        contains -- $words[1] $argv; and set -e words[1]
        set -e words[1]
    end
    set -q words[1]; and string escape -- $words
end

function __warpline_complete_program
    set -l words (__warpline_find_program $argv) (commandline -ct)
    string match -q -- '-*' "$words[1]"; or complete -C (string join -- ' ' $words)
end

complete -c warpline -n __warpline_wants_command -a help -d 'Explain a command'
complete -c warpline -n __warpline_wants_command -l help -d 'List the commands'
complete -c warpline -n __warpline_wants_command -l version -d 'Print the version'
# @FACTS@
