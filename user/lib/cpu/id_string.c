// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* perf's strings for a CPU and for its architecture. */
#include "lib/cpu/reader.h"

static bool parse_x86(struct tv_x86_id *id, const char *text)
{
	const size_t len = strcspn(text, ",-");
	const char separator = text[len];
	const unsigned int base = separator == ',' ? 10 : 16;
	const char *p = text + len + 1;
	u32 family, model, stepping = 0;

	if (!separator || !len || len >= sizeof(id->vendor))
		return false;
	if (!tv_take_number(&p, 10, &family) || *p++ != separator ||
	    !tv_take_number(&p, base, &model))
		return false;
	id->no_stepping = !*p;
	if (*p && (*p++ != separator || !tv_take_number(&p, base, &stepping) || *p))
		return false;
	tv_x86_set_vendor(id, text, len);
	id->signature = tv_x86_signature(family, model, stepping);
	return id->signature;
}

static bool parse_pvr(u32 *pvr, const char *text)
{
	u32 version, revision;

	if (!strchr(text, ','))
		return tv_take_number(&text, 16, pvr) && !*text;
	if (!tv_take_number(&text, 10, &version) || *text++ != ',' ||
	    !tv_take_number(&text, 10, &revision) || *text || (version | revision) > 0xffff)
		return false;
	*pvr = version << 16 | revision;
	return true;
}

bool tv_cpu_id_parse(struct tv_cpu_id *id, enum tv_arch arch, const char *text)
{
	tv_cpu_id_init(id, arch);
	switch (arch) {
	case TV_ARCH_X86:
		return parse_x86(&id->x86, text);
	case TV_ARCH_ARM:
		return tv_take_number(&text, 16, &id->arm.midr) && !*text;
	case TV_ARCH_PPC:
		return parse_pvr(&id->ppc.pvr, text);
	default:
		return false;
	}
}

enum tv_arch tv_arch_of_machine(const char *machine)
{
	if (tv_after(machine, "x86") || (*machine == 'i' && strstr(machine, "86")))
		return TV_ARCH_X86;
	if (tv_after(machine, "aarch64") || tv_after(machine, "arm"))
		return TV_ARCH_ARM;
	if (tv_after(machine, "ppc") || tv_after(machine, "powerpc"))
		return TV_ARCH_PPC;
	return TV_NR_ARCHS;
}
