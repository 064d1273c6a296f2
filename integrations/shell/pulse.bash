# Tells Pulse about each command: eval "$(pulse shell init bash)"
#
# The command line is read from the history, since the DEBUG trap can have only one handler and sees
# only one part of a pipeline at a time.

__pulse_executable=@PULSE@

# bash-preexec, on which atuin relies.
__pulse_has_preexec() {
  [[ ${bash_preexec_imported-}${__bp_imported-} ]]
}

# It keeps itself first in PROMPT_COMMAND, and hands each of its own functions the status.
__pulse_join_preexec() {
  [[ ${precmd_functions[*]-} != *__pulse_* ]] || return 0
  precmd_functions=(__pulse_after_command ${precmd_functions[@]+"${precmd_functions[@]}"} __pulse_before_command)
}

# Runs after the other prompt hooks, which may reload the history or change its settings.
__pulse_before_command() {
  local status=$?
  if __pulse_has_preexec; then
    __pulse_join_preexec
  elif [[ ${PROMPT_COMMAND-} != __pulse_after_command* ]]; then
    # Only the first hook is sure to see a command's status, so move this one back to the front.
    local hook=__pulse_after_command$'\n' others=${PROMPT_COMMAND-}
    PROMPT_COMMAND=$hook${others//"$hook"/}
  fi
  # A repeated command must reach the history, or it looks like one hidden by a leading space.
  # __pulse_after_command takes it out again.
  if [[ ${HISTCONTROL-} == *ignoredups* || ${HISTCONTROL-} == *ignoreboth* ]]; then
    HISTCONTROL=${HISTCONTROL//ignoredups/}
    HISTCONTROL=${HISTCONTROL//ignoreboth/ignorespace}
    __pulse_drops_repeats=1
  fi
  # Before 5.1 a prompt hook cannot read HISTCMD, and under erasedups it need not move.
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)) || [[ ${HISTCONTROL-} == *erasedups* ]]; then
    __pulse_entry=$(__pulse_last_entry) __pulse_number=
  else
    __pulse_entry= __pulse_number=$HISTCMD
  fi
  __pulse_folder=$PWD __pulse_started=0
  return "$status"
}

__pulse_after_command() {
  # Later hooks get the status back. starship looks for a pipeline's under bash-preexec's name.
  local status=$? pipeline=("${PIPESTATUS[@]}")
  local ended=${EPOCHREALTIME-0} folder=${__pulse_folder-} entry line
  [[ $folder ]] || return "$status"
  __pulse_folder=
  __pulse_has_preexec || BP_PIPESTATUS=("${pipeline[@]}")

  [[ ${HISTCMD-} != "$__pulse_number" ]] || return "$status"
  local microseconds=
  ((__pulse_started)) && microseconds=$((${ended//[!0-9]/} - __pulse_started))
  # A success is recorded in the background, from the subshell that reads the history anyway:
  # each fork costs the prompt a millisecond, and $! must still name the user's own job.
  entry=$(
    __pulse_last_entry
    if ((status == 0)); then
      { __pulse_read "$(__pulse_last_entry)" && __pulse_record; } &>/dev/null &
    fi
  )
  __pulse_read "$entry" || return "$status"

  if [[ ${__pulse_drops_repeats-} && $line == "${__pulse_previous-}" && ${HISTCONTROL-} != *erasedups* ]]; then
    builtin history -d "${entry%%[!0-9]*}"
  fi
  __pulse_previous=$line
  ((status)) && __pulse_record
  return "$status"
}

__pulse_last_entry() {
  HISTTIMEFORMAT='%s ' builtin history 1
}

# Sets the caller's entry and line, unless the history has nothing new. An entry is its number, two
# columns of padding, its time, a space and the line. (A regular expression would overwrite the
# user's BASH_REMATCH.)
__pulse_read() {
  [[ $1 && $1 != "$__pulse_entry" ]] || return
  entry=${1#"${1%%[0-9]*}"}
  line=${entry#*[0-9][ *] *[0-9] }
}

# The line goes in the environment, where other users cannot read it.
__pulse_record() {
  [[ -x $__pulse_executable ]] || return 0
  PULSE_COMMAND=${line:0:16000} "$__pulse_executable" shell record "$status" "$folder" "$microseconds" </dev/null
}

if [[ $- == *i* && ${PROMPT_COMMAND[*]-}${precmd_functions[*]-} != *__pulse_* ]]; then
  # PS0 is expanded just before a command runs. This prints nothing and notes the time.
  [[ ${EPOCHREALTIME-} ]] && PS0=${PS0-}'${__pulse_nothing[__pulse_started=${EPOCHREALTIME//[!0-9]/}]-}'
  if __pulse_has_preexec; then
    __pulse_join_preexec
  elif [[ ${PROMPT_COMMAND[1]-} ]]; then
    PROMPT_COMMAND+=(__pulse_before_command)
  else
    PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}__pulse_before_command
  fi
fi
