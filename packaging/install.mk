# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
#   make install, make uninstall            the user programs and the library, under PREFIX, LIBDIR and DESTDIR
#   make install-programs, install-library  either half
#   make install-dkms, make uninstall-dkms  the module's source, for DKMS
#   make deb                                all of them, as Debian packages in build/

# Debian 12 looks for units and rules in /lib.
SYSTEM_LIB ?= $(PREFIX)/lib

dest = $(DESTDIR)$(PREFIX)
lib_dest = $(DESTDIR)$(LIBDIR)
dkms_dir = $(DESTDIR)/usr/src/tracevet-$(VERSION)
unit = $(DESTDIR)$(SYSTEM_LIB)/systemd/system/tracevetd.service
udev_rule = $(DESTDIR)$(SYSTEM_LIB)/udev/rules.d/60-tracevet.rules

$O/man/man8/tracevetd.8: $O/tracevet $O/tracevetd packaging/manpage
	$(call say,MAN)
	@mkdir -p $O/man/man1 $(@D)
	$Qpackaging/manpage tracevet 1 'check that hardware tracing works and loses nothing' $< >$O/man/man1/tracevet.1
	$Q$< --help | sed -n '/^Commands:/,/^$$/s/^  //p' | while read -r name summary; do \
		packaging/manpage tracevet-$$name 1 "$$summary" $< $$name >$O/man/man1/tracevet-$$name.1 || exit; \
	done
	$Qpackaging/manpage tracevetd 8 'publish trace loss counters for Prometheus' $O/tracevetd >$@

install: install-programs install-library

install-library: $(LIBRARIES)
	install -D -m 644 -t '$(dest)/include' include/libtracevet.h
	install -D -m 644 -t '$(lib_dest)' $O/libtracevet.a
	install -m 644 $O/$(SONAME) '$(lib_dest)/libtracevet.so.$(VERSION)'
	ln -sf libtracevet.so.$(VERSION) '$(lib_dest)/$(SONAME)'
	ln -sf $(SONAME) '$(lib_dest)/libtracevet.so'
	install -D -m 644 -t '$(lib_dest)/$(PLUGIN_DIR)' $O/$(PLUGIN_DIR)/*.so
	sed -e '/^#/d' -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' \
		-e '/^[a-z]*=/s/ /\\ /g' packaging/tracevet.pc.in | \
		install -D -m 644 /dev/stdin '$(lib_dest)/pkgconfig/tracevet.pc'
	install -D -m 644 -t '$(dest)/share/man/man3' docs/libtracevet.3
	install -D -m 644 -t '$(dest)/share/doc/libtracevet-dev/examples' docs/examples/*.c
	$Q[ -n '$(DESTDIR)' ] || [ ! -w /etc/ld.so.cache ] || /sbin/ldconfig

# The programs find their plugins beside themselves, so bin/ has links.
install-programs: $(PROGRAMS) $O/man/man8/tracevetd.8
	install -D -t '$(dest)/lib/tracevet' $(filter-out %.so,$(PROGRAMS))
	install -m 644 -t '$(dest)/lib/tracevet' $(filter %.so,$(PROGRAMS))
	install -D -t '$(dest)/share/tracevet' scripts/check-hardware
	install -m 644 -t '$(dest)/share/tracevet' scripts/prometheus/alerts.yml scripts/grafana/tracevet.json
	install -d '$(dest)/bin'
	ln -sf ../lib/tracevet/tracevet ../lib/tracevet/tracevetd '$(dest)/bin'
	install -D -m 644 -t '$(dest)/share/man/man1' $O/man/man1/*
	install -D -m 644 -t '$(dest)/share/man/man8' $O/man/man8/*
	install -D -m 644 packaging/completion.bash '$(dest)/share/bash-completion/completions/tracevet'
	ln -sf tracevet '$(dest)/share/bash-completion/completions/tracevetd'
	install -D -m 644 scripts/systemd/tracevet.sysusers '$(dest)/lib/sysusers.d/tracevet.conf'
	install -D -m 644 scripts/udev/60-tracevet.rules '$(udev_rule)'
	sed 's|=/usr/bin/|=$(PREFIX)/bin/|' scripts/systemd/tracevetd.service | install -D -m 644 /dev/stdin '$(unit)'

uninstall:
	$(RM) -r '$(lib_dest)/$(PLUGIN_DIR)' '$(dest)/share/doc/libtracevet-dev'
	$(RM) '$(lib_dest)'/libtracevet.{a,so,so.0,so.$(VERSION)} '$(lib_dest)/pkgconfig/tracevet.pc'
	$(RM) '$(dest)/include/libtracevet.h' '$(dest)/share/man/man3/libtracevet.3'
	$(RM) -r '$(dest)/lib/tracevet' '$(dest)/share/tracevet'
	$(RM) $(foreach dir,bin share/bash-completion/completions,'$(dest)/$(dir)/tracevet' '$(dest)/$(dir)/tracevetd')
	$(RM) '$(dest)/share/man/man1/tracevet.1' '$(dest)'/share/man/man1/tracevet-*.1 '$(dest)/share/man/man8/tracevetd.8'
	$(RM) '$(dest)/lib/sysusers.d/tracevet.conf' '$(udev_rule)' '$(unit)'

install-dkms:
	install -D -m 644 -t '$(dkms_dir)/kmod' kmod/Kbuild kmod/*.[ch]
	install -D -m 644 -t '$(dkms_dir)/include/tracevet' include/tracevet/*.h
	install -D -m 644 -t '$(dkms_dir)/include/tracevet/tables' include/tracevet/tables/*
	sed 's/@VERSION@/$(VERSION)/' packaging/dkms.conf | install -m 644 /dev/stdin '$(dkms_dir)/dkms.conf'

uninstall-dkms:
	$(RM) -r '$(dkms_dir)'

deb:
	@scripts/deps deb
	$(RM) -r $O/deb $O/*.deb
	mkdir -p $O/deb/source
	cp -r Makefile *.md docs include kmod packaging packaging/debian scripts user $O/deb/source
	cd $O/deb/source && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign
	cp $O/deb/*.deb $O

.PHONY: install install-library install-programs uninstall install-dkms uninstall-dkms deb
