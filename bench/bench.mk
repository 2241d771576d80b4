# SPDX-License-Identifier: GPL-2.0-only

bench: ## every benchmark; B="NAME module:PART" for some, GUEST=here for real hardware
	@bench/run $(B)

.PHONY: bench
