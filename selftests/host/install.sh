#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# "make install" with DESTDIR. "make test-package" covers a live host.
# shellcheck disable=SC2317

# shellcheck source=selftests/host/lib/export.sh
. "$TLBWALK_SRC/selftests/host/lib/export.sh"

VERSION=$(cat "$TLBWALK_SRC/VERSION")
ROOT="$PWD/a root"

# The tool under test stands in for the one that make would build.
make_staged() {
	make -s -C "$TLBWALK_SRC" -o tools O="$PWD/build" DESTDIR="$ROOT" PREFIX=/opt/t "$1"
}

installs_under_the_prefix() {
	mkdir build
	cp "$TLBWALK" build/tlbwalk
	(umask 077 && make_staged install)
	same "$(cd "$ROOT" && echo */*)" 'opt/t usr/src'
	same "$("$ROOT/opt/t/bin/tlbwalk" --version)" "tlbwalk $VERSION"
	same "$(find "$ROOT"/*/* ! -perm -o+r)" ''
	grep -q '^ExecStart=/opt/t/bin/tlbwalk ' "$ROOT"/opt/t/lib/systemd/system/*.service
	grep -q '^.SH OPTIONS' "$ROOT/opt/t/share/man/man1/tlbwalk-export.1"
	bash -n "$ROOT/opt/t/share/bash-completion/completions/tlbwalk"
}

dkms_learns_the_version() {
	for folder in "$TLBWALK_SRC" "$ROOT/usr/src/tlbwalk-$VERSION"; do
		# shellcheck source=/dev/null
		same "$(. "$folder/dkms.conf" && echo "$PACKAGE_VERSION")" "$VERSION"
	done
}

# Also on a snapshot as a later release might write it
the_agent_needs_only_the_header() {
	cc -std=c11 -Wall -Wextra -Werror -I"$ROOT/opt/t/include" -o agent \
		"$ROOT/opt/t/share/tlbwalk/agent.c"
	for format in '' future; do
		record rec "$INTEL" "$format" 'state 1 ok 0.5' 'state 2 stuck' \
			'process 10 db /a\033/db' 'run 10 0 1000 70 0' 'run idle 0 4 1 0'
		same "$(./agent rec)" "$(printf '%s\n' 'cycles 1004 /' 'cycles 1000 /a?' \
			'load_walk_cycles >=71 /' 'load_walk_cycles >=70 /a?')"
	done
}

uninstall_leaves_nothing() {
	make_staged uninstall
	same "$(find "$ROOT" ! -type d -o -name '*tlbwalk*')" ''
}

"$TLBWALK_SRC/selftests/lab/install" scdoc || exit
run_cases installs_under_the_prefix dkms_learns_the_version the_agent_needs_only_the_header \
	uninstall_leaves_nothing
