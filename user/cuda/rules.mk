# SPDX-License-Identifier: GPL-2.0-only OR MIT

PROGRAMS += $O/tracevet-cuda.so

$O/user/cuda/multi.o: $O/user/cuda/multi.skel.h
$O/user/cuda/tracefs.o: $O/user/cuda/tracefs.skel.h

$O/tracevet-cuda.so: LDLIBS := -lbpf
$O/tracevet-cuda.so: $(filter-out %.bpf.o,$(call objects,user/cuda/*.c)) $(LIB)
	$(call link,-shared)
