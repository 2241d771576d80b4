#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only

seed() {
	echo "$2; process 10 a /a/b.service; process 11 b /c; snapshot; churn 1; $3; snapshot" |
		tr ';' '\n' | mkrecording >"$folder/$1"
}

folder=$1
seed shares 'pmu p x x cycles load_walk_cycles store_walk_cycles' 'exit 10; fold 11; rmdir /c'
seed hybrid 'pmu p x x cycles data_walk_cycles; pmu e x x cycles data_walks' 'state 1 starved 0.5'
seed future 'future; pmu p x x cycles load_walks load_walker_cycles' 'snapshot; reload'
seed gaps 'pmu p x x pid walks; cpu 1 0 stale' 'run untracked 0 1 1'
