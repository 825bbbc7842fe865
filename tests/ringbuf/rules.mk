# SPDX-License-Identifier: GPL-2.0-only OR MIT

$O/tests/ringbuf/drop.o: $O/tests/ringbuf/drop.skel.h

$O/tests/ringbuf/drop: private LDLIBS := -lbpf
$O/tests/ringbuf/drop: $O/tests/ringbuf/drop.o
	$(link)

GUEST_PROGRAMS += $O/tests/ringbuf/drop
