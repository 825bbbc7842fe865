# SPDX-License-Identifier: GPL-2.0-only OR MIT
$O/tests/unit/cpu_tables: LDLIBS += -lipt
