# SPDX-License-Identifier: GPL-2.0-only
#
# Builds the tree for one guest, or for this machine. guest.sh sets the variables.

USER_PKG_CONFIG ?= pkg-config
USER_FLAGS = O=$(USER_OUT) CC='$(USER_CC)' PKG_CONFIG=$(USER_PKG_CONFIG) WERROR=1

tool:
	$(MAKE) -C tools $(USER_FLAGS)

guest-programs:
	$(MAKE) -C selftests $(USER_FLAGS) guest workloads $(if $(BENCH),bench)

host-programs: tool
	$(MAKE) -C selftests $(USER_FLAGS) helpers workloads $(HOST_TESTS:%=$(USER_OUT)/host/%)

ifdef KERNEL
KBUILD := -C $(KERNEL) ARCH=$(KERNEL_ARCH) CROSS_COMPILE=$(TRIPLET)- CC='ccache $(TRIPLET)-gcc' \
	  W=1 KCFLAGS='-Werror -g1' CONFIG_DEBUG_INFO_BTF_MODULES= $(KBUILD_FLAGS)

SHARED_SOURCES := $(filter-out %.o,$(shell find uapi kmod/common -type f -not -name '.*'))
MODULE_SOURCES := Kbuild VERSION $(SHARED_SOURCES) $(wildcard kmod/*.[ch] kmod/features/*.c)
TEST_SOURCES := $(wildcard selftests/modules/*.[ch] $(if $(BENCH),bench/modules/*.[ch]))
fits = $(shell awk '/ Architectures:/ && !/$(GUEST_ARCH)/ { exit 1 }' $1 && echo $1)
TEST_OBJECTS := $(foreach source,$(filter %.c,$(TEST_SOURCES)),$(call fits,$(source)))
TEST_OBJECTS := $(TEST_OBJECTS:.c=.o)
TEST_MODULES := $(addprefix $(KERNEL_OUT)/,$(notdir $(TEST_OBJECTS:.o=.ko)))
MODULES := $(KERNEL_OUT)/tlbwalk.ko $(TEST_MODULES)

$(KERNEL_OUT)/tlbwalk.ko: $(MODULE_SOURCES) $(KERNEL)/.config
	selftests/lab/kbuild $(KERNEL_ID) $(@D) '$(MODULE_SOURCES)' '' $(KBUILD)

$(TEST_MODULES) &: $(TEST_SOURCES) $(wildcard uapi/*.h) $(KERNEL)/.config
	selftests/lab/kbuild $(KERNEL_ID)-tests $(@D) '$(TEST_SOURCES) $(SHARED_SOURCES)' \
		'$(TEST_OBJECTS)' $(KBUILD)

built = $(patsubst selftests/%.c,$(USER_OUT)/%,$(wildcard selftests/$1/*.c))

modules: $(MODULES)

stage: tool guest-programs modules
	mkdir -p $(STAGE)/bin $(STAGE)/modules $(STAGE)/tests
	cp selftests/lab/inside/* $(KSELFTEST)/kselftest/ktap_helpers.sh $(STAGE)
	cp $(USER_OUT)/tlbwalk $(call built,workloads) $(STAGE)/bin
	for f in $(MODULES); do cp $$f $(STAGE)/modules || exit; done
	for f in $(filter-out %.c %.h,$(wildcard selftests/guest/*)) $(call built,guest); do \
		cp -r $$f $(STAGE)/tests || exit; done
ifneq ($(BENCH),)
	cp -r bench/inside $(STAGE)/bench
	cp $(patsubst %.c,$(USER_OUT)/%,$(wildcard bench/programs/*.c)) $(STAGE)/bin
endif
endif

.PHONY: tool guest-programs host-programs modules stage
