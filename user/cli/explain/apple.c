// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "cli/explain/explain.h"

static const struct device {
	char identifier[20];
	char name[72];
} devices[] = {
#define TV_APPLE(identifier, name) { identifier, name },
#include <tracevet/tables/apple.def>
#undef TV_APPLE
};

static void answer_device(struct query *query, const struct device *device)
{
	char text[sizeof(*device) + 48];

	snprintf(text, sizeof(text), "The model identifier %s stands for the %s.",
		 device->identifier, device->name);
	query_answer(query, &(struct answer){
				    .id = device->identifier,
				    .name = device->name,
				    .text = query->value || query->json ? text : "",
			    });
}

static bool look_up(struct query *query)
{
	for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
		if (!strcasecmp(devices[i].identifier, query->value)) {
			answer_device(query, &devices[i]);
			return true;
		}
	}
	return false;
}

static void list(struct query *query)
{
	for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
		if (query_wants(query, devices[i].name))
			answer_device(query, &devices[i]);
	}
}

const struct explainer explain_apple = {
	.look_up = look_up,
	.list = list,
	.unknown = "No Apple device is known by this identifier or name; identifiers look like "
		   "Mac14,2.",
};
