# SPDX-License-Identifier: GPL-2.0-only OR MIT
# libtracevet, shared and static. Both show only the calls of <libtracevet.h>.

SONAME := libtracevet.so.0
PLUGIN_DIR := tracevet-$(VERSION)
API := $(filter-out %/plugins.o,$(call objects,user/lib/api/*.c))
LIBRARIES := $O/$(SONAME) $O/libtracevet.so $O/libtracevet.a $O/$(PLUGIN_DIR)/tracevet-bpf.so

$O/$(SONAME): private LDLIBS := -Wl,-soname,$(SONAME),--version-script=user/lib/api/libtracevet.map
$O/$(SONAME): $(API) $O/user/lib/api/plugins.o $(LIB) user/lib/api/libtracevet.map
	$(call link,-shared)

$O/libtracevet.so: $O/$(SONAME)
	$Qln -sf $(SONAME) $@

$O/$(PLUGIN_DIR)/%.so: $O/%.so
	$Qinstall -D $< $@

# It changes only when LIBDIR does, as between `make` and `make install PREFIX=...`.
$O/user/lib/api/libdir: FORCE
	@mkdir -p $(@D)
	@echo '$(LIBDIR)' | cmp -s - $@ || echo '$(LIBDIR)' >$@

$O/user/lib/api/plugins_static.o: user/lib/api/plugins.c $O/user/lib/api/libdir Makefile
	$(call say,CC)
	$Q$(CC) $(TV_CPPFLAGS) $(TV_CFLAGS) -DLIBDIR='"$(LIBDIR)"' -MMD -MP -c -o $@ $<

# One object, in which the inner names are local, and so cannot clash with a caller's.
$O/libtracevet.a: $(API) $O/user/lib/api/plugins_static.o $(LIB)
	$(call say,AR)
	$Q$(CC) -r -nostdlib -Wl,--gc-sections,--gc-keep-exported -o $O/user/libtracevet.o $^
	$Q$(OBJCOPY) --localize-hidden --strip-unneeded $O/user/libtracevet.o
	$Q$(RM) $@ && $(AR) rcs $@ $O/user/libtracevet.o

FORCE:
