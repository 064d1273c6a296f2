# Tells Pulse about each command: pulse shell init fish | source

set -g __pulse_executable @PULSE@

function __pulse_before_command --on-event fish_preexec
    set -g __pulse_folder $PWD
end

# fish gives each handler the command's own status, and restores it afterwards.
function __pulse_after_command --on-event fish_postexec
    set -l exit_status $status
    set -q __pulse_folder; and test -z "$fish_private_mode" -a -x $__pulse_executable; or return
    # The line goes in the environment, where other users cannot read it.
    set -lx PULSE_COMMAND (string sub --length 16000 -- $argv[1] | string collect)
    set -l record $__pulse_executable shell record $exit_status $__pulse_folder {$CMD_DURATION}000
    if test $exit_status -ne 0
        $record </dev/null
    else
        set -l users_job $last_pid
        $record </dev/null &>/dev/null &
        disown 2>/dev/null
        set -g last_pid $users_job
    end
end
