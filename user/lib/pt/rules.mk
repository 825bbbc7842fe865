# SPDX-License-Identifier: GPL-2.0-only OR MIT
# kernel.c is built once more for each x86 vector layer; lanes.c picks one at run time.

$O/user/lib/pt/kernel%o: TV_CFLAGS += $(if $(SANITIZE),-DKEEP_LOOPS)

ifeq ($(MACHINE),x86_64)
PT_KERNELS := $O/user/lib/pt/kernel_avx2.o $O/user/lib/pt/kernel_avx512.o
PT_FLAGS_avx2 := -mavx2
PT_FLAGS_avx512 := -mavx512f -mavx512bw

# The baseline, SSE2, has no byte shuffle.
$O/user/lib/pt/kernel.o: TV_CFLAGS += -mssse3
$O/user/lib/pt/pool.o: TV_CFLAGS += -mprfchw

$(PT_KERNELS): $O/user/lib/pt/kernel_%.o: user/lib/pt/kernel.c user/lib/pt/rules.mk Makefile
	$(call say,CC)
	@mkdir -p $(@D)
	$Q$(CC) $(TV_CPPFLAGS) $(TV_CFLAGS) $(PT_FLAGS_$*) -DLAYER='"lib/pt/vec_$*.h"' \
		-DKERNEL=tv_pt_kernel_$* -MMD -MP -c -o $@ $<

$(LIB): $(PT_KERNELS)
endif
