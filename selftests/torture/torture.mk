# SPDX-License-Identifier: GPL-2.0-only

MINUTES ?= 30
SEED ?= 1

storms = TORTURE_SECONDS=$$(($2)) TORTURE_SEED=$(SEED) selftests/lab/test --guest $1 ../torture/storms

torture: ## debug kernels: selftests, failed allocations, then storms for MINUTES=30 from SEED=1
	@selftests/lab/test --guest debug module module-races module-isolation module-cgroup-v1
	@selftests/lab/test ../torture/failures ../torture/hybrid
	@selftests/lab/test ../torture/crowds
	@$(call storms,debug,$(MINUTES) * 60)
	@$(call storms,kcsan,$(MINUTES) * 10)
	@$(call storms,riscv64,$(MINUTES) * 5)
	@$(call storms,arm64,$(MINUTES) * 5)

mutants: ## break the module in many ways, and see that a test notices each
	@selftests/torture/mutate

.PHONY: torture mutants
