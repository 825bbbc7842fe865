#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
load ../helpers

# Debian's OVMF has a variant with a published test key enrolled.
KEY=/usr/share/ovmf/PkKek-1-snakeoil
FLASH=if=pflash,format=raw,file=/usr/share/OVMF/OVMF
SECURE_BOOT=('--qemu=-global' '--qemu=driver=cfi.pflash01,property=secure,value=on'
	'--qemu=-drive' "--qemu=${FLASH}_CODE_4M.snakeoil.fd,readonly=on"
	'--qemu=-drive' "--qemu=${FLASH}_VARS_4M.snakeoil.fd,snapshot=on")

@test "under Secure Boot the module is refused, and once it is signed it counts real loss" {
	local signed=$BATS_TEST_TMPDIR/signed.ko cache

	cache=$(bash -c '. "$0"; echo "$CACHE"' "$ROOT/scripts/lib/common.bash")
	vm -- 'cat tracevet.ko' >"$signed"
	KBUILD_SIGN_PIN=snakeoil "$cache/kernel/x86_64-6.1/build/scripts/sign-file" sha256 \
		"$KEY.key" "$KEY.pem" "$signed"

	run -0 --separate-stderr vm "${SECURE_BOOT[@]}" --copy "$signed" -- 'insmod tracevet.ko 2>&1
		tracevet doctor --json; insmod signed.ko && lose ring && tracevet errors --json'
	contains "${lines[0]}" 'Key was rejected by service'
	contains "${lines[1]}" '"cause_id":"lockdown"'
	above "${lines[2]#*=}" 0
	equal "$(jq '.counters[] | select(.name == "lost_records").count' <<<"${lines[3]}")" "${lines[2]#*=}"
}
