# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Runs things in a new Debian 12 root, which is gone afterwards.

# fresh_root MMDEBSTRAP_OPTION...: from the host's mirrors. Its mounts are in a namespace of their own.
fresh_root() {
	apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' |
		sort -u | mmdebstrap --quiet --mode=unshare --dpkgopt=force-unsafe-io "$@" bookworm /dev/null -
}

# on_bare_system COMMAND: bats's `run -0` of it in a clone, where there is nothing but the base system,
# make and the host's GCC 16, and apt has no lists. It must enable no service.
on_bare_system() {
	local dir=$BATS_TEST_TMPDIR gcc

	clone "$dir/tracevet"
	# Its headers are in PREFIX/lib/gcc/TARGET/VERSION/include.
	gcc=$(realpath "$(gcc -print-file-name=include)/../../../../..")
	mkdir "$dir/bin"
	cp -P "$(dirname "$(command -v gcc)")"/{gcc,cc,g++,c++} "$dir/bin"
	cat >"$dir/job" <<-EOF
		# mmdebstrap leaves its hooks a socket, which a user's shell does not have.
		socket=\$1
		exec {socket}>&-
		services() { find /etc/systemd /etc/rc?.d -type l | sort; }
		rm -r /var/lib/apt/lists/*
		: >/etc/apt/apt.conf.d/00mmdebstrap
		services >/tmp/before
		cd /root/tracevet
		chown -R 0:0 .
		$1
		services >/tmp/after
	EOF
	run -0 fresh_root --variant=minbase --include=make \
		--customize-hook="copy-in ${dir@Q}/tracevet ${dir@Q}/job /root" \
		--customize-hook="mkdir -p \"\$1\"${gcc@Q}" --customize-hook="sync-in ${gcc@Q} ${gcc@Q}" \
		--customize-hook="copy-in ${dir@Q}/bin /usr/local" \
		--customize-hook='chroot "$1" env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin \
			bash -e /root/job "$MMDEBSTRAP_HOOKSOCK"' \
		--customize-hook="copy-out /tmp/before /tmp/after ${dir@Q}"
	contains "$(<"$dir/before")" apt-daily.timer
	diff "$dir/before" "$dir/after"
}
