# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
#   make install, make uninstall            the user programs, under PREFIX and DESTDIR
#   make install-dkms, make uninstall-dkms  the module's source, for DKMS
#   make deb                                both, as Debian packages in build/

PREFIX ?= /usr/local
# Debian 12 looks for units and rules in /lib.
SYSTEM_LIB ?= $(PREFIX)/lib
VERSION := $(shell cut -s -d '"' -f 2 include/tracevet/version.h)

dest = $(DESTDIR)$(PREFIX)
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

# The programs find their plugins beside themselves, so bin/ has links.
install: all $O/man/man8/tracevetd.8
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

.PHONY: install uninstall install-dkms uninstall-dkms deb
