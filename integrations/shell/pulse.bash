# Tells Pulse about each command: eval "$(pulse shell init bash)"
#
# The line is read back from the history, since the DEBUG trap has room for only one owner and
# sees only one part of a pipeline at a time.

__pulse_executable=@PULSE@

# Runs after the other prompt hooks, which may reload the history or change its settings.
__pulse_before_command() {
  local status=$?
  # A repeated command must reach the history, or it looks like one hidden by a leading space.
  # __pulse_after_command takes it out again.
  if [[ ${HISTCONTROL-} == *ignoredups* || ${HISTCONTROL-} == *ignoreboth* ]]; then
    HISTCONTROL=${HISTCONTROL//ignoredups/}
    HISTCONTROL=${HISTCONTROL//ignoreboth/ignorespace}
    __pulse_drops_repeats=1
  fi
  # Before 5.1 a prompt hook cannot read HISTCMD, and under erasedups it need not move.
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)) || [[ ${HISTCONTROL-} == *erasedups* ]]; then
    __pulse_entry=$(HISTTIMEFORMAT='%s ' builtin history 1) __pulse_number=
  else
    __pulse_entry= __pulse_number=$HISTCMD
  fi
  __pulse_folder=$PWD __pulse_started=0
  return "$status"
}

__pulse_after_command() {
  local status=$? ended=${EPOCHREALTIME-0} entry line
  [[ ${__pulse_folder-} && $HISTCMD != "$__pulse_number" ]] || return "$status"
  entry=$(HISTTIMEFORMAT='%s ' builtin history 1)
  [[ $entry && $entry != "$__pulse_entry" ]] || return "$status"

  # An entry is its number, two columns of padding, its time, a space and the line.
  line=${entry#*[0-9][ *] *[0-9] }
  if [[ ${__pulse_drops_repeats-} && $line == "${__pulse_previous-}" && ${HISTCONTROL-} != *erasedups* ]]; then
    entry=${entry#"${entry%%[0-9]*}"}
    builtin history -d "${entry%%[!0-9]*}"
  fi
  __pulse_previous=$line

  local microseconds=
  ((__pulse_started)) && microseconds=$((${ended//[!0-9]/} - __pulse_started))
  if ((status)); then
    __pulse_record "$status" "$microseconds" "$line" || :
  else
    (__pulse_record 0 "$microseconds" "$line" >/dev/null 2>&1 &)
  fi
  __pulse_folder=
  return "$status"
}

# The line goes in the environment, where other users cannot read it.
__pulse_record() {
  [[ -x $__pulse_executable ]] || return 0
  PULSE_COMMAND=${3:0:16000} "$__pulse_executable" shell record "$1" "$__pulse_folder" "$2" </dev/null
}

if [[ $- == *i* && -z ${__pulse_hooked-} ]]; then
  __pulse_hooked=1
  # PS0 is expanded just before a command runs. This prints nothing and notes the time.
  [[ ${EPOCHREALTIME-} ]] && PS0=${PS0-}'${__pulse_nothing[__pulse_started=${EPOCHREALTIME//[!0-9]/}]-}'
  if [[ ${bash_preexec_imported-}${__bp_imported-} ]]; then
    precmd_functions=(__pulse_after_command ${precmd_functions[@]+"${precmd_functions[@]}"} __pulse_before_command)
  elif [[ $(declare -p PROMPT_COMMAND 2>/dev/null) == 'declare -a'* ]]; then
    PROMPT_COMMAND=(__pulse_after_command "${PROMPT_COMMAND[@]}" __pulse_before_command)
  else
    PROMPT_COMMAND=__pulse_after_command$'\n'${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}__pulse_before_command
  fi
fi
