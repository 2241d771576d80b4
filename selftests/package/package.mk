# SPDX-License-Identifier: GPL-2.0-only

test-package: ## build the packages, and try them in a Debian guest with systemd (slow)
	@selftests/package/test

.PHONY: test-package
