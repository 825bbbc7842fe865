// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "lib/counters/advice.h"

const char *tv_code_meaning(enum tv_domain domain, u64 number)
{
	(void)domain, (void)number;
	return NULL;
}

const char *tv_code_advice(enum tv_domain domain, u64 number)
{
	(void)domain, (void)number;
	return NULL;
}
