# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Programs for `tracevet run` to watch. The tests link cuda_user.o with the real runtime themselves.

RUN_PROGRAMS := $(addprefix $O/tests/run/,libcudart_fake.so cuda_user dlmain)

$O/tests/run/libcudart_fake.so: $O/tests/run/fake_cudart.o
	$(call link,-shared -Xlinker -soname=$(@F))

$O/tests/run/cuda_user: private LDLIBS := -L$O/tests/run -lcudart_fake -Wl,-rpath,'$$ORIGIN'
$O/tests/run/cuda_user: $O/tests/run/cuda_user.o $O/tests/run/libcudart_fake.so
	$(link)

$O/tests/run/dlmain: $O/tests/run/dlmain.o
	$(link)

# Debian has libipt for x86 only.
ifeq ($(MACHINE),x86_64)
RUN_PROGRAMS += $O/tests/run/ipt_user

$O/tests/run/ipt_user: private LDLIBS := -lipt
$O/tests/run/ipt_user: $O/tests/run/ipt_user.o
	$(link)
endif

HOST_RUN_PROGRAMS := $(addprefix $O/tests/run/,identity remap)

$(HOST_RUN_PROGRAMS): %: %.o $(LIB)
	$(link)

TEST_PROGRAMS += $(RUN_PROGRAMS) $(HOST_RUN_PROGRAMS)
GUEST_PROGRAMS += $(RUN_PROGRAMS)
