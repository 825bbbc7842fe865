// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "lib/api/api.h"
#include "lib/cpu/cpus.h"

struct tracevet_cpus {
	struct tv_cpus cpus;
	struct tracevet_core_type types[];
};

static struct tracevet_core_type type_of(const struct tv_core_type *type)
{
	return (struct tracevet_core_type){
		.size = sizeof(struct tracevet_core_type),
		.cpus = type->cpus,
		.count = type->count,
		.id = tv_cpu_raw_id(&type->id),
		.arch = tv_arch_name(type->id.arch),
		.vendor = tv_cpu_vendor(&type->id),
		.name = tv_cpu_name(&type->id),
		.core = tv_cpu_core(&type->id),
		.has_pt = tv_cpu_has_pt(&type->id),
	};
}

struct tracevet_cpus *tracevet_cpus_read(const char *path, struct tracevet_error *error)
{
	struct tracevet_cpus *handle;
	struct tv_error err;
	struct tv_cpus cpus;

	if (path ? tv_cpus_load(&cpus, path, &err) : tv_cpus_live(&cpus, &err)) {
		tv_api_fail(error, path ? TRACEVET_E_INPUT : TRACEVET_E_UNAVAILABLE, &err);
		return NULL;
	}
	handle = malloc(sizeof(*handle) + cpus.nr_types * sizeof(handle->types[0]));
	if (!handle) {
		tv_cpus_free(&cpus);
		tv_api_no_memory(error);
		return NULL;
	}
	handle->cpus = cpus;
	for (unsigned int i = 0; i < cpus.nr_types; i++)
		handle->types[i] = type_of(&cpus.types[i]);
	tv_api_ok(error);
	return handle;
}

const struct tracevet_core_type *tracevet_cpus_type(const struct tracevet_cpus *cpus, size_t index)
{
	return index < cpus->cpus.nr_types ? &cpus->types[index] : NULL;
}

const char *tracevet_cpus_offline(const struct tracevet_cpus *cpus)
{
	return cpus->cpus.offline;
}

const char *tracevet_cpus_unread(const struct tracevet_cpus *cpus)
{
	return cpus->cpus.unread;
}

void tracevet_cpus_free(struct tracevet_cpus *cpus)
{
	if (cpus)
		tv_cpus_free(&cpus->cpus);
	free(cpus);
}
