# SPDX-License-Identifier: GPL-2.0-only

fuzz: ## libFuzzer on each parser for SECONDS (600); TARGET=NAME for one
	@selftests/fuzz/run $(or $(SECONDS),600) $(TARGET)

.PHONY: fuzz
