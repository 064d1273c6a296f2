# Tells Pulse about each command: eval "$(pulse shell init zsh)"

typeset -g __pulse_executable=@PULSE@

__pulse_before_command() {
  typeset -g __pulse_line=$1 __pulse_folder=$PWD __pulse_started=$EPOCHREALTIME
}

# zsh gives each hook the command's own status, and restores it afterwards.
__pulse_after_command() {
  local exit_status=$?
  emulate -L zsh -o no_bg_nice
  [[ -n $__pulse_line && -x $__pulse_executable ]] || return 0
  # The line goes in the environment, where other users cannot read it.
  local -x PULSE_COMMAND=${__pulse_line[1,16000]}
  local -i microseconds='(EPOCHREALTIME - __pulse_started) * 1e6'
  local -a record=("$__pulse_executable" shell record $exit_status "$__pulse_folder" $microseconds)
  __pulse_line=
  if (( exit_status )); then
    $record </dev/null
  else
    # From a subshell, so that $! still names the user's own job.
    ( $record </dev/null &>/dev/null & )
  fi
  return 0
}

zmodload zsh/datetime
autoload -Uz add-zsh-hook
add-zsh-hook preexec __pulse_before_command
add-zsh-hook precmd __pulse_after_command
