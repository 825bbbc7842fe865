# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Any DIR/NAME.bpf.c becomes $O/DIR/NAME.skel.h, which defines struct NAME_bpf. Its loader includes
# "DIR/NAME.skel.h" and names that file as a prerequisite.

BPF_ARCH_x86_64 := x86
BPF_ARCH_aarch64 := arm64
BPF_ARCH_powerpc64le := powerpc

# The BPF target has no system headers, so it borrows the target compiler's: <asm/ptrace.h> has to
# describe the machine that will run the programs.
BPF_INCLUDES = $(shell $(CC) $(CPPFLAGS) -xc -E -v /dev/null 2>&1 | sed -n 's|^ \(/[^ ]*\)$$|-idirafter \1|p')
BPF_CFLAGS = -target bpfel -mcpu=v3 -std=gnu11 -O2 -g -D__TARGET_ARCH_$(BPF_ARCH_$(MACHINE)) \
	-Iinclude -Iuser $(BPF_INCLUDES) -Wall -Wextra -Wno-unused-parameter $(if $(WERROR),-Werror)

TV_CPPFLAGS += -I$O

$O/%.bpf.o: %.bpf.c user/plugins/bpf/rules.mk
	$(call say,BPF)
	@mkdir -p $(@D)
	$Q$(CLANG) $(BPF_CFLAGS) -MMD -MP -c -o $@ $<

# Keeps the linters out of generated code. sparse cannot read the object's one long string.
HIDE_FROM_LINT := -e '1i // NOLINTBEGIN' -e '$$a // NOLINTEND' \
	-e 's/"\\$$/""\n\#ifndef __CHECKER__/; s/^\(\\.*\)\\$$/"\1"/; s/^\(\\.*\)";$$/"\1"\n\#endif\n;/'

# Linking leaves the DWARF behind and keeps the BTF.
$O/%.skel.h: $O/%.bpf.o
	$(call say,SKEL)
	$Q$(BPFTOOL) gen object $O/$*.linked.o $<
	$Q$(BPFTOOL) gen skeleton $O/$*.linked.o name $(notdir $*)_bpf >$@
	$Qsed -i $(HIDE_FROM_LINT) $@

.PRECIOUS: $O/%.bpf.o

PROGRAMS += $O/tracevet-bpf.so

$O/user/plugins/bpf/hooks.o $O/user/plugins/bpf/producer.o: $O/user/plugins/bpf/counters.skel.h

$O/user/plugins/bpf/overruns.o: $O/user/plugins/bpf/counters.skel.h

$O/tracevet-bpf.so: $O/user/plugins/bpf/overruns.o
$O/tracevet-bpf.so: LDLIBS := -lbpf
$O/tracevet-bpf.so: $O/user/plugins/bpf/producer.o $O/user/plugins/bpf/hooks.o $O/user/plugins/bpf/orphan.o $(LIB)
	$(call link,-shared)
