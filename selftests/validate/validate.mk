# SPDX-License-Identifier: GPL-2.0-only

support-matrix: ## write docs/cpus.md from the table of events
	@mkdir -p $(O)
	$(CC) -I. -o $(O)/support_matrix selftests/host/bin/support_matrix.c kmod/common/*.c
	$(O)/support_matrix >docs/cpus.md

.PHONY: support-matrix
