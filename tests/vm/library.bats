#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# libtracevet as a user gets it: installed from a clone that is then deleted.
load ../helpers

STRICT=(-Wall -Wextra -Werror -pedantic)

pc() {
	PKG_CONFIG_SYSROOT_DIR=$BATS_FILE_TMPDIR PKG_CONFIG_LIBDIR=$USR/lib/pkgconfig pkgconf "$@" tracevet
}

# The prefix is where a guest will have it.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	export USR=$PWD/root/usr
	clone clone
	env -u MAKEFLAGS make -s -j2 -C clone CFLAGS=-O0 install-library PREFIX=/root/usr "DESTDIR=$PWD"
	rm -rf clone
	mkdir bin
}

# shellcheck disable=SC2046
@test "the installed examples build from C and C++, on the shared and the static library" {
	cd "$BATS_FILE_TMPDIR"
	for name in monitor tracer; do
		source=$USR/share/doc/libtracevet-dev/examples/$name.c
		cc "${STRICT[@]}" -o bin/$name-c "$source" $(pc --cflags --libs)
		c++ "${STRICT[@]}" -o bin/$name-cxx -x c++ "$source" $(pc --cflags --libs)
	done
	cc -static -o bin/tracer-static "$source" $(pc --static --cflags --libs)
	cc -o bin/job-c "$ROOT/tests/library/job.c" $(pc --cflags --libs)
	cc -o bin/feed "$ROOT/tests/library/feed.c" $(pc --cflags --libs)
	cc -o bin/job-static "$ROOT/tests/library/job.c" -Wl,-Bstatic $(pc --static --cflags --libs) -Wl,-Bdynamic
	contains "$(readelf -d bin/monitor-c)" '[libtracevet.so.0]'
	lacks "$(readelf -d bin/job-static)" libtracevet
	equal "tracevet $(pc --modversion)" "$(tracevet --version)"
}

@test "in a guest, those programs find real loss and pass what is whole" {
	[ "$(uname -m)" = x86_64 ] || skip "the guest is x86"
	run -0 vm --kernel 6.12 --append 'mitigations=off no5lvl norandmaps' --copy "$ROOT/tests/guest" \
		--copy "$ROOT/tests/library" --copy "$USR" --copy "$BATS_FILE_TMPDIR/bin" -- \
		'bats --tap --print-output-on-failure library/guest.bats'
	equal "$(grep -c '^ok [^#]*$' <<<"$output")" "$(grep -c ^@test "$ROOT/tests/library/guest.bats")"
}
