# SPDX-License-Identifier: GPL-2.0-only
obj-m := tlbwalk.o

tlbwalk-sources := $(sort $(wildcard $(src)/kmod/*.c $(src)/kmod/common/*.c))
tlbwalk-y := $(patsubst $(src)/%.c,%.o,$(tlbwalk-sources))

ccflags-y := -I$(obj) -DTLBWALK_VERSION='"$(shell cat $(src)/VERSION)"'

# Vendors backport, so ask the compiler and not the version number: each
# kmod/features/name.c that builds defines HAVE_NAME.
tlbwalk-features := $(sort $(wildcard $(src)/kmod/features/*.c))

quiet_cmd_features = PROBE   $@
      cmd_features = for probe in $(tlbwalk-features); do \
	if $(CC) $(c_flags) -Wno-missing-prototypes -Wno-missing-declarations -fsyntax-only \
		$$probe 2>/dev/null; then \
		echo "$(pound)define HAVE_$$(basename $$probe .c | tr a-z A-Z)"; \
	fi; done >$@

$(obj)/tlbwalk-features.h: $(tlbwalk-features) FORCE
	$(call if_changed,features)

$(addprefix $(obj)/,$(tlbwalk-y)): $(obj)/tlbwalk-features.h

targets += tlbwalk-features.h
