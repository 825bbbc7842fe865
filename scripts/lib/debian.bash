# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Downloads and unpacks Debian packages of any architecture, without installing them and without
# root. It uses the host's mirrors and lists of its own. A suite is bookworm, trixie or forky.
# shellcheck disable=SC2034

declare -A DEBIAN_ARCH=([x86_64]=amd64 [arm64]=arm64 [ppc64le]=ppc64el)
declare -A TRIPLET=([x86_64]=x86_64-linux-gnu [arm64]=aarch64-linux-gnu [ppc64le]=powerpc64le-linux-gnu)

host_arch() {
	uname -m | sed s/aarch64/arm64/
}

debian_mirror() {
	apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
		awk '$1 ~ /^(bookworm|oldstable)$/ && !seen++ { print $2 }' | grep . ||
		die "apt has no Debian 12 (bookworm) source"
}

# private_apt SUITE ARCH apt-get|apt-cache ARG...: sees a system with nothing installed.
private_apt() {
	local dir=$CACHE/apt/$1-$2 arch=${DEBIAN_ARCH[$2]} sources=()

	[ "$1" = bookworm ] || sources=(-o "Dir::Etc::SourceList=$dir/sources.list" -o Dir::Etc::SourceParts=-)
	"$3" -o "APT::Architecture=$arch" -o "APT::Architectures=$arch" -o Acquire::Retries=3 \
		-o "Dir::State=$dir" -o Dir::State::status=/dev/null -o "Dir::Cache=$dir" \
		-o Acquire::Languages=none -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)" \
		"${sources[@]}" "${@:4}"
}

update_lists() {
	local dir=$CACHE/apt/$1-$2 mirror suite

	mkdir -p "$dir/lists/partial"
	# Old versions leave the archive, so lists are good for an hour.
	[ -z "$(find "$dir" -maxdepth 1 -name updated -mmin -60)" ] || return 0
	if [ "$1" != bookworm ]; then
		mirror=$(debian_mirror)
		for suite in ${1/trixie/trixie trixie-backports}; do
			echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
		done >"$dir/sources.list"
	fi
	private_apt "$1" "$2" apt-get -qq update >&2
	touch "$dir/updated"
}

# in_suite SUITE ARCH apt-get|apt-cache ARG...
in_suite() {
	locked "$CACHE/apt/$1-$2.lock" update_lists "$1" "$2"
	private_apt "$@"
}

# dependency SUITE ARCH PACKAGE[/RELEASE] PATTERN: the name of PACKAGE's first dependency to match.
dependency() {
	in_suite "$1" "$2" apt-cache show --no-all-versions "$3" | sed -n 's/^Depends: //p' |
		tr ',|' '\n' | awk -v pattern="$4" '$1 ~ pattern && !seen++ { print $1 }' | grep . ||
		die "Debian $1 has no $3 for $2"
}

# download DIR SUITE ARCH PACKAGE...
download() {
	mkdir -p "$1"
	(cd "$1" && in_suite "$2" "$3" apt-get -qq download "${@:4}" >&2)
}

# download_with_dependencies DIR SUITE ARCH PACKAGE...
download_with_dependencies() {
	mkdir -p "$1/partial"
	in_suite "$2" "$3" apt-get -qq -o "Dir::Cache::Archives=$1" --download-only \
		--no-install-recommends install "${@:4}" >&2
}

# unpack DIR DEBS: unpacks the directory DEBS into DIR, with /usr merged, and removes it.
unpack() {
	local name deb link

	for name in bin sbin lib lib64; do
		mkdir -p "$1/usr/$name"
		ln -sfn "usr/$name" "$1/$name"
	done
	for deb in "$2"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x -C "$1" --keep-directory-symlink --no-same-owner \
			--exclude=./usr/share/{doc,man,locale,info} "${@:3}"
	done
	rm -rf "$2"
	# An absolute link would lead a compiler out of DIR.
	find "$1/usr" -type l -lname '/*' -print0 | while read -r -d '' link; do
		ln -sfnr "$1$(readlink "$link")" "$link"
	done
}
