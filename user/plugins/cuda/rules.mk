# SPDX-License-Identifier: GPL-2.0-only OR MIT

PROGRAMS += $O/tracevet-cuda.so

$O/user/plugins/cuda/multi.o: $O/user/plugins/cuda/multi.skel.h
$O/user/plugins/cuda/tracefs.o: $O/user/plugins/cuda/tracefs.skel.h

$O/tracevet-cuda.so: LDLIBS := -lbpf
$O/tracevet-cuda.so: $(filter-out %.bpf.o,$(call objects,user/plugins/cuda/*.c)) $(LIB)
	$(call link,-shared)
