# SPDX-License-Identifier: GPL-2.0-only OR MIT

KDIR ?= /lib/modules/$(shell uname -r)/build
KOUT ?= $O/kmod
KERNEL_HEADERS := $(wildcard include/tracevet/*.h include/tracevet/tables/* kmod/*.h)

# $(call kbuild,SOURCE_DIR). Before Linux 6.13 kbuild writes beside the sources, so it gets links to
# them. It must not inherit this make's variables: O, for one, means something else there.
define kbuild
@test -e $(KDIR)/Makefile || { echo "no kernel headers in $(KDIR): install them or set KDIR" >&2; exit 2; }
@mkdir -p $(@D) && ln -sfr $(wildcard $1/Kbuild $1/*.[ch]) $(@D)
$Qenv -i PATH="$$PATH" $(KENV) make $(if $(V),,-s) -j$$(nproc) -C $(KDIR) M=$(abspath $(@D)) \
	$(if $(KARCH),ARCH=$(KARCH)) CROSS_COMPILE=$(CROSS_COMPILE) CONFIG_DEBUG_INFO_BTF_MODULES= $(KFLAGS) modules
@touch $@
endef

$(KOUT)/tracevet.ko: $(wildcard kmod/Kbuild kmod/*.c $(KDIR)/.config) $(KERNEL_HEADERS)
	$(call say,KBUILD)
	$(call kbuild,kmod)

$(KOUT)/tests/testpmu.ko: $(wildcard tests/kmod/* $(KDIR)/.config) kmod/compat.h
	$(call say,KBUILD)
	$(call kbuild,tests/kmod)

module: $(KOUT)/tracevet.ko
test-modules: $(KOUT)/tests/testpmu.ko

.PHONY: module test-modules
