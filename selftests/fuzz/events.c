// SPDX-License-Identifier: GPL-2.0-only
/* The module's parameters events= and set=, and the tool's --cpu. */
#include <err.h>
#include <stdint.h>

#include "host/lib/spec_properties.h"
#include "kmod/common/models.h"
#include "lib/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size), error[TLBWALK_ERROR_SIZE];
	const char *broken = spec_broken_property(text);
	struct tlbwalk_spec specs[TLBWALK_MAX_EVENTS];

	if (broken) {
		warnx("%s", broken);
		abort();
	}
	/* Listing a model's sets is slow, and a comma is in no CPU or set. */
	if (!strpbrk(text, ",:"))
		tlbwalk_model_set(tlbwalk_model_find(text, "cpu"), text, PERF_TYPE_RAW,
				  specs, error);
	free(text);
	return 0;
}
