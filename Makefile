# SPDX-License-Identifier: GPL-2.0-only

VERSION := $(file <VERSION)
KERNELDIR ?= /lib/modules/$(shell uname -r)/build
O ?= build

# Kbuild has its own meaning for O.
MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))
unexport O VERSION

all: module tools ## the module and the tool

module: ## tlbwalk.ko, for the kernel at KERNELDIR
	@test -d $(KERNELDIR) || { echo "No kernel headers at $(KERNELDIR):" \
		"install linux-headers-$$(uname -r), or set KERNELDIR." >&2; exit 1; }
	$(MAKE) -C $(KERNELDIR) M=$(CURDIR) modules

tools: ## ./tlbwalk alone
	$(MAKE) -C tools O=$(O)
	cp -f $(O)/tlbwalk tlbwalk

clean: ## remove what was built; the lab's cache stays
	$(RM) -r $(O) tlbwalk Module.symvers modules.order .tmp_*
	find . -maxdepth 3 \( -name '*.o' -o -name '*.ko' -o -name '*.mod' -o -name '*.mod.c' \
		-o -name '.*.cmd' -o -name '.*.o.d' \) -not -path './.git/*' -delete

help: ## this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: all module tools clean help

include $(wildcard packaging/*.mk selftests/*/*.mk bench/*.mk)
