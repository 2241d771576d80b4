# SPDX-License-Identifier: GPL-2.0-only

test: ## every test, in QEMU guests and on this machine; T="BOOT host/TEST" for some
	@selftests/lab/test $(T)

.PHONY: test
