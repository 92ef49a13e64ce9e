# shellcheck shell=bash
# Completion for launchmatrix. It works with or without the bash-completion package.

_launchmatrix() {
  # By command: its "options", its "argument", and the value of each option that takes one.
  local -A offers=(
    # @TABLE@
  )
  local word=$2 previous=$3 command=launchmatrix key offer index
  COMPREPLY=()
  ((COMP_CWORD == 1)) || command=${COMP_WORDS[1]}
  for ((index = 1; index < COMP_CWORD; index++)); do
    if [[ ${COMP_WORDS[index]} == -- ]]; then
      compopt -o default # the rest is another program's
      return 0
    fi
  done
  # Bash makes a word of the sign in --format=json.
  if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi
  if [[ $previous == -* && -n ${offers["$command $previous"]+set} ]]; then
    key="$command $previous"
  elif [[ $3 == = || ${COMP_WORDS[COMP_CWORD]} == = ]]; then
    return 0
  elif [[ $word == -* ]]; then
    key="$command options"
  else
    key="$command argument"
  fi

  for offer in ${offers[$key]:-}; do
    case $offer in
      @files) compopt -o default ;;
      @folders) compopt -o plusdirs -o filenames ;;
      "$word"*) COMPREPLY+=("$offer") ;;
    esac
  done
  if [[ ${COMPREPLY[0]:-} == *= ]]; then compopt -o nospace; fi
  return 0
}
complete -F _launchmatrix launchmatrix
