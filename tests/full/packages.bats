# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The Debian packages, from a clone to counting loss in a guest.
load ../helpers
load ../bare/root

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	clone clone
	make -C clone deb >log 2>&1 || { tail -n 50 log && false; }
	mv clone/build/*.deb .
	rm -rf clone
}

@test "lintian finds no error" {
	lintian --fail-on error "$BATS_FILE_TMPDIR"/*.deb
}

@test "in a fresh Debian 12, DKMS builds the module, and a guest counts real loss with it" {
	local release built=$BATS_TEST_TMPDIR/built debs=("$BATS_FILE_TMPDIR"/*.deb)

	release=$(vm -- 'uname -r')
	mkdir "$built"
	fresh_root --variant=apt --include="linux-headers-$release,gcc,pkgconf" "${debs[@]/#/--include=}" \
		--hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount \
		--customize-hook='chroot "$1" sh -ec "tracevet cpu; tracevetd --version; getent group tracevet"' \
		--customize-hook='chroot "$1" sh -ec "cc -o /tmp/monitor /usr/share/doc/libtracevet-dev/examples/monitor.c \
			\$(pkg-config --cflags --libs tracevet); timeout 3 /tmp/monitor 1 | grep counting | grep -v shared.object"' \
		--customize-hook="sync-out /usr/lib/tracevet $built" \
		--customize-hook="copy-out /usr/lib/modules/$release/updates/dkms/tracevet.ko $built" \
		--customize-hook='chroot "$1" dpkg --purge tracevet tracevet-dkms libtracevet0 libtracevet-dev' \
		--customize-hook='! find "$1/usr" "$1/etc" "$1/var/lib/dkms" -name "*tracevet*" | grep .'

	run -0 --separate-stderr vm --copy "$built" -- 'insmod built/tracevet.ko && lose ring &&
		built/tracevet errors --json'
	above "${lines[0]#*=}" 0
	equal "$(jq '.counters[] | select(.name == "lost_records").count' <<<"${lines[1]}")" "${lines[0]#*=}"
}
