# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Fills the cache with what a guest needs: an emulator, a kernel with its headers, and a /usr. The
# last two follow the globals arch and kernel.
# shellcheck disable=SC2154

GUEST_PACKAGES=(busybox-static bash bats jq util-linux linux-perf libbpf-dev libzstd-dev
	libmicrohttpd-dev)
GUEST_PACKAGES_X86=(libipt-dev trace-cmd)
GUEST_MODULES=(virtio_pci virtio_blk virtio_console squashfs)

# Debian 12's QEMU 7.2 can keep a stale translation of code that one CPU patches while another runs
# it. Opening perf events is then enough to crash a guest now and then, with "Oops: int3".
fill_emulator() {
	say "fetching Debian 13's QEMU"
	download_with_dependencies "$1/debs" trixie "$(host_arch)" qemu-system-{x86,arm,ppc} libc-bin
	unpack "$1" "$1/debs"
}

# Sets the array qemu to the command that runs qemu-system-$1, on the libraries that came with it.
find_emulator() {
	local usr=$CACHE/qemu/usr lib

	cached "$CACHE/qemu" fill_emulator
	lib=$usr/lib/${TRIPLET[$(host_arch)]}
	# shellcheck disable=SC2034
	qemu=(env "QEMU_MODULE_DIR=$lib/qemu" "$usr/bin/ld.so" --library-path "$lib"
		"$usr/bin/qemu-system-$1" -L "$usr/share/qemu" -L "$usr/share/seabios")
}

# The root is the guest's /usr, as usr.img, and the cross compiler's sysroot.
fill_root() {
	say "fetching Debian's $arch user space"
	download_with_dependencies "$1/debs" bookworm "$arch" "${@:2}"
	unpack "$1" "$1/debs"
	ln -sf busybox "$1/usr/bin/sh"
	[ -e "$1/usr/bin/env" ] || ln -s busybox "$1/usr/bin/env"
	mksquashfs "$1/usr" "$1/usr.img" -quiet -no-progress -all-root -noI -noD -noF -noX \
		-no-duplicates -b 64K -wildcards -e include '... *.a' >&2
}

# Prints the root's directory.
guest_root() {
	local packages=("${GUEST_PACKAGES[@]}") dir

	[ "$arch" != x86_64 ] || packages+=("${GUEST_PACKAGES_X86[@]}")
	dir=$CACHE/root/$arch-$(cksum <<<"${packages[*]}" | cut -d ' ' -f 1)
	cached "$dir" fill_root "${packages[@]}"
	echo "$dir"
}

# Without its own C library and linker, it takes the guest's library and the host's linker.
fill_cross_compiler() {
	local target=${TRIPLET[$arch]}

	say "fetching Debian 14's GCC 16 for $arch"
	download_with_dependencies "$1/debs" forky "$(host_arch)" "gcc-16-${target/_/-}" libc-bin
	unpack "$1" "$1/debs"
	rm -r "${1:?}/usr/$target"/{lib,bin/ld*} "$1/usr/bin/$target"-ld*
}

# Prints the command that compiles user programs for another architecture than the host's. The
# compiler and its passes run on the libraries that came with them.
cross_compiler() {
	local usr=$CACHE/compiler/$arch/usr loader

	cached "$CACHE/compiler/$arch" fill_cross_compiler
	loader="$usr/bin/ld.so --library-path $usr/lib/${TRIPLET[$(host_arch)]}"
	echo "$loader $usr/bin/${TRIPLET[$arch]}-gcc-16 -wrapper ${loader// /,} -fno-use-linker-plugin"
}

kernel_suite() {
	case $kernel in
	6.1 | 6.1-rt | 6.12 | 6.12-rt | kasan) echo bookworm ;;
	7.3) echo trixie ;;
	*) die "unknown kernel '$kernel'" ;;
	esac
}

# headers_package SUITE. Its name changes with each update. In backports, the metapackage that has
# the name moves on to each new kernel.
headers_package() {
	local flavour=${DEBIAN_ARCH[$arch]/ppc64el/powerpc64le}

	[[ $kernel != *-rt ]] || flavour=rt-$flavour
	case $kernel in
	6.12*) dependency "$1" "$arch" "linux-headers-6.12-$flavour" '^linux-headers-[0-9]' ;;
	6.1*) dependency "$1" "$arch" "linux-headers-$flavour" '^linux-headers-[0-9]' ;;
	*)
		# An update's headers can come out before its signed image.
		in_suite "$1" "$arch" apt-cache pkgnames "linux-binary-$kernel." | grep "+deb13-$flavour$" |
			sort -V | sed -n '$s/binary/headers/p' || die "Debian $1 has no Linux $kernel for $arch"
		;;
	esac
}

# Keeps, in DIR/modules, the modules that reach the guest's /usr and its ports, numbered in load order.
keep_boot_modules() {
	local dir=$1 release=$2 n=10 kmod file name

	kmod=$("$ROOT/scripts/unpacked" kmod)/sbin
	"$kmod/depmod" -b "$dir" "$release" 2>/dev/null
	mkdir "$dir/modules"
	"$kmod/modprobe" -C /dev/null -d "$dir" -S "$release" -a --show-depends "${GUEST_MODULES[@]}" |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r file; do
		name=${file##*/} n=$((n + 1))
		xz -dcf "$file" >"$dir/modules/$n-${name%.xz}"
	done
	rm -rf "$dir/lib/modules/$release/kernel"
}

# Leaves DIR/image, DIR/build (for kbuild) and DIR/modules.
fill_kernel() {
	local dir=$1 suite headers release common kbuild image

	suite=$(kernel_suite)
	headers=$(headers_package "$suite")
	release=${headers#linux-headers-}
	common=$(dependency "$suite" "$arch" "$headers" '^linux-headers-.*-common')
	kbuild=$(dependency "$suite" "$arch" "$headers" '^linux-kbuild-')
	image=("linux-image-$release")
	[ "$suite" = bookworm ] || image=("linux-binary-$release" "linux-modules-$release" "linux-base-$release")

	say "fetching Debian's Linux $release"
	download "$dir/debs" "$suite" "$arch" "$headers" "$common" "${image[@]}"
	download "$dir/debs" "$suite" "$(host_arch)" "$kbuild"
	unpack "$dir" "$dir/debs" --exclude='*/kernel/'{sound,net,drivers/{net,gpu,media,scsi,staging}}
	keep_boot_modules "$dir" "$release"

	mkdir -p "$dir/boot"
	ln -sr "$(find "$dir/boot" "$dir/usr/lib/modules" -type f -name 'vmlinu[xz]*' -print -quit)" "$dir/image"
	ln -s "usr/src/$headers" "$dir/build"
	sed -i "s|/usr/src/|${dir%.new}/usr/src/|" "$dir/build/Makefile"
}

# Debian ships no kernel with KASAN, so this builds a small one from its source.
fill_kasan_kernel() {
	local dir=$1 wanted=$ROOT/scripts/lib/kasan.config

	[ "$arch" = x86_64 ] || die "the kasan kernel is for x86_64"
	"$ROOT/scripts/deps" full
	say "building Linux 6.12 with KASAN, lockdep and kmemleak, which takes about ten minutes"
	download "$dir/debs" bookworm "$arch" linux-source-6.12
	unpack "$dir" "$dir/debs"
	mkdir "$dir/build" "$dir/modules"
	tar -x -f "$dir/usr/src/linux-source-6.12.tar.xz" -C "$dir/build" --strip-components 1 --no-same-owner
	rm -r "${dir:?}/usr"
	fresh_make -C "$dir/build" CROSS_COMPILE=x86_64-linux-gnu- tinyconfig >/dev/null
	cat "$wanted" >>"$dir/build/.config"
	fresh_make -C "$dir/build" CROSS_COMPILE=x86_64-linux-gnu- olddefconfig &>/dev/null
	! grep ^CONFIG "$wanted" | grep -vxFf "$dir/build/.config" >&2 || die "these options did not take"
	fresh_make -C "$dir/build" CROSS_COMPILE=x86_64-linux-gnu- bzImage modules >&2
	ln -s build/arch/x86/boot/bzImage "$dir/image"
}

fill_builder() {
	say "fetching Debian 13's compiler for $arch"
	download_with_dependencies "$1/debs" trixie "$(host_arch)" "gcc-${TRIPLET[$arch]/_/-}" make \
		binutils dpkg bash dash coreutils findutils grep sed mawk libelf1t64 libssl3t64
	unpack "$1" "$1/debs"
	ln -s mawk "$1/usr/bin/awk"
	mkdir -p "$1/tmp"
}

# Prints the words that go before kbuild's make: a trixie kernel needs trixie's compiler and libc.
kbuild_wrapper() {
	[ "$(kernel_suite)" = trixie ] || return 0
	cached "$CACHE/builder/$arch" fill_builder
	echo "TRACEVET_CACHE=$CACHE unshare --map-root-user --mount $ROOT/scripts/lib/in-root $CACHE/builder/$arch"
}

# Prints the kernel's directory.
guest_kernel() {
	local dir=$CACHE/kernel/$arch-$kernel

	kernel_suite >/dev/null
	if [ "$kernel" = kasan ]; then
		cached "$dir" fill_kasan_kernel
	else
		cached "$dir" fill_kernel
	fi
	echo "$dir"
}
