# SPDX-License-Identifier: GPL-2.0-only OR MIT
# When plain `make` turns to apt. Here dpkg knows of no package, and apt and sudo only leave a note.
load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir bin
	ln -s /bin/false bin/dpkg-query
	printf '#!/bin/sh\n: >"%s/called"\nexit 1\n' "$PWD" >bin/apt-get
	chmod +x bin/apt-get
	ln -s apt-get bin/sudo
}

# With no programs to build, only the look for the tools is left.
plain_make() {
	PATH=$PWD/bin:$PATH env -u MAKEFLAGS make -s -C "$ROOT" "O=$PWD/build" PROGRAMS= "$@"
}

@test "make leaves apt alone where the tools are there, wherever they came from" {
	run -0 plain_make
	equal "$output" ''
	[ -e build/equipped.mk ]
	[ ! -e called ]
}

@test "make turns to apt for a missing tool or header, but not for a dry run or to clean" {
	plain_make CLANG=absent --dry-run
	plain_make CLANG=absent clean
	[ ! -e called ]
	for lack in CLANG=absent BPFTOOL=absent CPPFLAGS=-nostdinc; do
		run -2 plain_make "$lack"
		contains "$output" 'deps: installing bpftool clang gcc'
		rm called
	done
}

@test "make names a compiler that is too old or missing, and installs nothing for it" {
	printf '#!/bin/sh\necho 15.2.0\n' >bin/old-gcc
	chmod +x bin/old-gcc
	for compiler in old-gcc absent; do
		run -2 plain_make CC=$compiler
		contains "$output" "'$compiler' is not GCC 16 or later"
		plain_make CC=$compiler clean
	done
	[ ! -e called ]
}
