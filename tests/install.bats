# SPDX-License-Identifier: GPL-2.0-only OR MIT
# make install, from a clone that is then deleted, as a user without privilege.
load helpers

as_user() {
	if [ "$(id -u)" = 0 ]; then setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; else "$@"; fi
}

install_make() {
	as_user env -C "$HOME_DIR/clone" -u MAKEFLAGS make -s -j2 CFLAGS=-O0 "$@" >/dev/null
}

setup_file() {
	HOME_DIR=$(mktemp -d)
	export HOME_DIR PREFIX=$HOME_DIR/my\ prefix
	clone "$HOME_DIR/clone"
	[ "$(id -u)" != 0 ] || chown -R 65534 "$HOME_DIR"
	install_make install "PREFIX=$PREFIX"
	install_make install PREFIX=/opt/x "DESTDIR=$HOME_DIR/staged"
	cp -a "$HOME_DIR/staged" "$HOME_DIR/removed"
	install_make uninstall PREFIX=/opt/x "DESTDIR=$HOME_DIR/removed"
	rm -rf "$HOME_DIR/clone"
}

teardown_file() {
	rm -rf "${HOME_DIR-}"
}

@test "the installed programs run and find their plugins" {
	run -0 as_user "$PREFIX/bin/tracevet" explain ipt -13
	contains "$output" pte_nomap
	run -0 as_user "$PREFIX/bin/tracevetd" --version
	run -0 as_user "$PREFIX/bin/tracevet" run --ipt --allow-unwatched -- sh -c 'echo "$LD_AUDIT"'
	lacks "$output" 'cannot be loaded'
	run -2 as_user "$PREFIX/bin/tracevet" errors --interval 1 --count 1
	lacks "$output" 'shared object'
}

@test "a program builds on the installed library, whose path has a space in it" {
	cd "$BATS_TEST_TMPDIR"
	PKG_CONFIG_LIBDIR=$PREFIX/lib/pkgconfig pkgconf --cflags --libs tracevet |
		xargs cc -o scan "$ROOT/tests/tools/libscan.c"
	mktrace default 50000 >trace
	run -0 env "LD_LIBRARY_PATH=$PREFIX/lib" ./scan path 0 trace
	equal "${lines[0]}" 'clean raw 50000 0'
}

@test "PREFIX and DESTDIR are honoured, and uninstall leaves no file" {
	equal "$(find "$HOME_DIR/staged" ! -type d ! -path "$HOME_DIR/staged/opt/x/*")" ''
	grep -q '^ExecStart=/opt/x/bin/tracevetd' "$HOME_DIR/staged/opt/x/lib/systemd/system/tracevetd.service"
	equal "$(find "$HOME_DIR/removed" ! -type d)" ''
}

@test "each command has a man page with its options" {
	for command in cpu doctor errors run scan explain; do
		grep -q '^\.B \\-\\-json' "$PREFIX/share/man/man1/tracevet-$command.1"
		grep -q "tracevet.-$command (1)" "$PREFIX/share/man/man1/tracevet.1"
	done
	grep -q '^\.SH EXAMPLES' "$PREFIX/share/man/man8/tracevetd.8"
}

completions() {
	COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
	_tracevet "$1" "${*: -1}" "${*: -2:1}"
	echo "${COMPREPLY[*]}"
}

@test "bash completes commands and options" {
	# shellcheck source=packaging/completion.bash
	. "$PREFIX/share/bash-completion/completions/tracevet"
	equal "$(completions tracevet d)" 'doctor dump'
	equal "$(completions tracevet errors --s)" '--since --save'
	equal "$(completions tracevet explain i)" 'ipt itrace'
	equal "$(completions tracevetd --l)" --listen
}
