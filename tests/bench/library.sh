#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# libtracevet's ways of scanning, beside the command and beside libipt. Inputs are in the page cache.

# shellcheck source-path=SCRIPTDIR
. "${0%/*}/lib.bash"
cd "$WORK"

MIB=${SCAN_MIB:-256}

mktrace default $((MIB << 20)) 7 | dd of=raw bs=4M iflag=fullblock conv=fsync status=none
file=$(ms 15 "tracevet scan --threads 1 raw")
libipt=$(ms 2 "iptscan raw")

for kib in 4 64 1024; do
	row "tracevet_push_bytes(), one thread" "$MIB MiB in pieces of $kib KiB" \
		"$(ms 15 "libscan $((kib << 10)) 1 raw")" ms "scan --threads 1" "$file" 0.9
done
row "tracevet_scan_memory()" "$MIB MiB" "$(ms 15 "libscan memory 0 raw")" ms libipt "$libipt"
row "tracevet_scan_path()" "$MIB MiB" "$(ms 15 "libscan path 0 raw")" ms libipt "$libipt"
row "scan" "$MIB MiB" "$(ms 15 "tracevet scan raw")" ms libipt "$libipt"

# A fuzzer makes a scan of each run, so a thousand of them give microseconds for one.
head -c 16384 raw >small
row "one whole push, begin to free" "16 KiB" "$(ms 9 "libscan 16384 1 small 1000")" us
