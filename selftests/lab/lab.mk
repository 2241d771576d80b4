# SPDX-License-Identifier: GPL-2.0-only

test: ## every test, in QEMU guests and on this machine; T="BOOT host/TEST" for some
	@selftests/lab/test $(T)

lint: ## checkpatch, clang-tidy, sparse and shellcheck; FILES="..." for some
	@selftests/lab/lint $(FILES)

.PHONY: test lint
