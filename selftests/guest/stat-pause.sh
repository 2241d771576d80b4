#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# --pause-module leaves the module as it found it, however the tool ends.
# shellcheck disable=SC2086 # the variables hold several words

# shellcheck source=selftests/guest/lib/stat.sh
. "$TLBWALK_TESTS/lib/stat.sh"

BORROW='tlbwalk stat --pause-module -e faults:1:2'

borrow() {
	background log $BORROW -p 1
	eventually counting $pid
	module_is 0
}

paused_only_during_the_run() {
	ends 0 $BORROW -- cat $ENABLED
	same "$(cat out)" 0
	module_is 1
	ends 127 $BORROW -- no-such-program
	module_is 1
}

given_back_after_sigkill_of_the_cgroup() {
	mkdir /sys/fs/cgroup/doomed
	background log sh -c "echo 0 >/sys/fs/cgroup/doomed/cgroup.procs; exec $BORROW -p 1"
	eventually counting $pid
	module_is 0
	echo 1 >/sys/fs/cgroup/doomed/cgroup.kill
	eventually rmdir /sys/fs/cgroup/doomed 2>/dev/null
	eventually module_is 1
}

last_borrower_gives_back() {
	borrow
	first=$pid
	borrow
	kill $first
	wait $first
	module_is 0
	kill $pid
	wait $pid
	module_is 1
}

disabled_module_stays_disabled() {
	echo 0 >$ENABLED
	ends 0 $BORROW -- true
	module_is 0
	echo 1 >$ENABLED
}

needs_root() {
	ends 1 su nobody -c "$BORROW -- true"
	says 'cannot pause the module'
}

needs_no_module() {
	rmmod tlbwalk
	ends 0 $BORROW -- true
}

insmod "$TLBWALK_KO" events=faults:1:2
run_cases paused_only_during_the_run given_back_after_sigkill_of_the_cgroup \
	last_borrower_gives_back disabled_module_stays_disabled needs_root needs_no_module
