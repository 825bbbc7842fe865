// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The module's parser of /dev/tracevet, on a buffer with no byte to spare. */
#include <stdlib.h>

#include <tracevet/report.h>

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *line = size <= TV_REPORT_MAX ? malloc(size + 1) : NULL;
	struct tv_report report;

	if (!line)
		return 0;
	memcpy(line, data, size);
	if (tv_report_parse(&report, line, size) &&
	    (!tv_domain_is_reported(report.domain) ||
	     tv_counted_code(report.domain, report.code) != report.code ||
	     !memchr(report.program, 0, sizeof(report.program))))
		abort();
	free(line);
	return 0;
}
