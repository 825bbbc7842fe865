# SPDX-License-Identifier: GPL-2.0-only OR MIT

PROGRAMS += $O/tracevetd $O/tracevet-http.so

$O/tracevetd: $(filter-out %/http.o,$(call objects,user/daemon/*.c)) $(LIB)
	$(link)

$O/tracevet-http.so: LDLIBS := -lmicrohttpd
$O/tracevet-http.so: $O/user/daemon/http.o $O/user/daemon/board.o $(LIB)
	$(call link,-shared)
