# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Bash completion for tlbwalk. Commands, options and kinds of value all come from --help.

# Adds the candidates on standard input that begin with $1. Names are arbitrary
# bytes, so they never pass through `compgen -W`, which would expand them.
_tlbwalk_offer() {
	local candidate

	while IFS= read -r candidate; do
		[[ $candidate == "$1"* ]] && COMPREPLY+=("$candidate")
	done
	return 0
}

_tlbwalk_files() {
	compopt -o default 2>/dev/null
}

_tlbwalk_cgroups() {
	local root=/sys/fs/cgroup typed=${1//\\\\/\\} path

	[[ $typed == "$root"/* ]] && root=
	[[ $typed == /* || -z $typed ]] || root+=/
	for path in "$root${typed:-/}"*/; do
		[[ -d $path ]] && printf -v path %q "${path#"$root"}" && COMPREPLY+=("$path")
	done
	compopt -o nospace 2>/dev/null
}

# _tlbwalk_value KIND TYPED
_tlbwalk_value() {
	case $1 in
	FILE | PATH | DIR) _tlbwalk_files ;;
	CGROUP) _tlbwalk_cgroups "$2" ;;
	PID) _tlbwalk_offer "$2" < <(cd /proc && printf '%s\n' [0-9]*) ;;
	esac
	return 0
}

_tlbwalk() {
	local tool=${1/#\~\//$HOME/} typed=$2 previous=$3 help line i options=()
	local option='^  (-[[:alnum:]],|   )? ?(--[a-z][a-z0-9-]*)([ =]([A-Z]+))?'

	COMPREPLY=()
	if ((COMP_CWORD == 1)) && [[ $typed != -* ]]; then
		_tlbwalk_offer "$typed" < <("$tool" --help | sed -n 's/^  \([a-z]*\)   *[a-z].*/\1/p' |
			grep -vx tlbwalk)
		return
	fi
	for ((i = 2; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		# The rest is another command. bash-completion can complete that.
		declare -F _command_offset >/dev/null && _command_offset $((i + 1))
		return 0
	done
	[[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

	help=$("$tool" help "${COMP_WORDS[1]}" 2>/dev/null || "$tool" --help)
	while IFS= read -r line; do
		[[ $line =~ $option ]] || continue
		options+=("${BASH_REMATCH[2]}")
		if [[ ${BASH_REMATCH[4]} ]] &&
			[[ $previous == "${BASH_REMATCH[2]}" || $previous, == "${BASH_REMATCH[1]}" ]]; then
			_tlbwalk_value "${BASH_REMATCH[4]}" "$typed"
			return
		fi
	done <<<"$help"
	if [[ $typed != -* && ${help%%$'\n'*} == *' FILE' ]]; then
		_tlbwalk_files
	else
		_tlbwalk_offer "$typed" < <(printf '%s\n' "${options[@]}" --help | sort -u)
	fi
}

complete -F _tlbwalk tlbwalk
