# SPDX-License-Identifier: GPL-2.0-only OR MIT

PROGRAMS += $O/tracevet-audit.so

$O/tracevet-audit.so: $(call objects,user/plugins/audit/*.c) $(LIB)
	$(call link,-shared)
