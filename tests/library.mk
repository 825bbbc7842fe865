# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Programs that use <libtracevet.h> link the shared library, as its users do.

LIBRARY_USERS := $O/tests/tools/libscan $(call programs,tests/unit/library_*.c)

$(LIBRARY_USERS): private LDLIBS += -L$O -ltracevet -Wl,-rpath,'$$ORIGIN/../..'
$(LIBRARY_USERS): $O/libtracevet.so
$(call programs,tests/unit/library_*.c): private LDLIBS += -lipt
