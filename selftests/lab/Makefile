# SPDX-License-Identifier: GPL-2.0-only
#
# Builds the tree for one guest, or for this machine. guest.sh sets the variables.

USER_PKG_CONFIG ?= pkg-config
USER_FLAGS = O=$(USER_OUT) CC='$(USER_CC)' PKG_CONFIG=$(USER_PKG_CONFIG) WERROR=1

tool:
	$(MAKE) -C tools $(USER_FLAGS)

guest-programs:
	$(MAKE) -C selftests $(USER_FLAGS) guest workloads

host-programs: tool
	$(MAKE) -C selftests $(USER_FLAGS) helpers workloads $(HOST_TESTS:%=$(USER_OUT)/host/%)

ifdef KERNEL
KBUILD = $(MAKE) -C $(KERNEL) ARCH=$(KERNEL_ARCH) CROSS_COMPILE=$(TRIPLET)- \
	 CC='ccache $(TRIPLET)-gcc' W=1 KCFLAGS='-Werror -g1' CONFIG_DEBUG_INFO_BTF_MODULES= \
	 $(KBUILD_FLAGS)

MODULE_SOURCES := $(wildcard Kbuild VERSION) $(shell git ls-files -co --exclude-standard kmod uapi \
		  2>/dev/null || find kmod uapi -type f -not -name '.*' -not -name '*.o')
MODULE_SOURCES := $(wildcard $(MODULE_SOURCES))
TEST_SOURCES := $(wildcard selftests/modules/*.[ch] bench/modules/*.[ch])
fits = $(shell awk '/ Architectures:/ && !/$(GUEST_ARCH)/ { exit 1 }' $1 && echo $1)
TEST_MODULES := $(foreach source,$(filter %.c,$(TEST_SOURCES)),$(call fits,$(source)))
MODULES := $(if $(wildcard Kbuild),$(KERNEL_OUT)/module/tlbwalk.ko) \
	   $(TEST_MODULES:%.c=$(KERNEL_OUT)/tests/%.ko)

# Kbuild writes beside the sources, so each kernel gets a tree of links to them.
link_tree = mkdir -p $1 && find $1 -xtype l -delete && \
	    for f in $2; do [ -L $1/$$f ] || { mkdir -p $$(dirname $1/$$f) && \
	    ln -s $(CURDIR)/$$f $1/$$f; } || exit; done

$(KERNEL_OUT)/module/tlbwalk.ko: $(MODULE_SOURCES) $(KERNEL)/.config
	$(call link_tree,$(@D),$(MODULE_SOURCES))
	+$(KBUILD) M=$(@D) modules
	touch $@

$(TEST_MODULES:%.c=$(KERNEL_OUT)/tests/%.ko) &: $(TEST_SOURCES) $(wildcard uapi/*.h) $(KERNEL)/.config
	$(call link_tree,$(KERNEL_OUT)/tests,$(TEST_SOURCES))
	printf '%s\n' 'obj-m := $(TEST_MODULES:.c=.o)' \
		'ccflags-y := -I$(CURDIR) -I$(CURDIR)/selftests' >$(KERNEL_OUT)/tests/Kbuild
	+$(KBUILD) M=$(KERNEL_OUT)/tests modules
	touch $(TEST_MODULES:%.c=$(KERNEL_OUT)/tests/%.ko)

built = $(patsubst selftests/%.c,$(USER_OUT)/%,$(wildcard selftests/$1/*.c))

modules: $(MODULES)

stage: tool guest-programs modules
	mkdir -p $(STAGE)/bin $(STAGE)/modules $(STAGE)/tests
	cp selftests/lab/inside/* $(KSELFTEST)/kselftest/ktap_helpers.sh $(STAGE)
	cp $(USER_OUT)/tlbwalk $(call built,workloads) $(STAGE)/bin
	for f in $(MODULES); do cp $$f $(STAGE)/modules || exit; done
	for f in $(filter-out %.c %.h,$(wildcard selftests/guest/*)) $(call built,guest); do \
		cp -r $$f $(STAGE)/tests || exit; done
endif

.PHONY: tool guest-programs host-programs modules stage
