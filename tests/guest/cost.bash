# SPDX-License-Identifier: GPL-2.0-only OR MIT
# For a guest under -icount shift=0: prints "PATH WITHOUT WITH", the instructions that each hooked
# path takes without and with the module.
set -eu
# shellcheck source=tests/guest/guest.bash
. guest/guest.bash

# The test PMU reaches the last two hooks as it writes an AUX record, so they include that.
measure() {
	load_test_pmu
	cost
	rmmod testpmu
	load_test_pmu lost_every=1 "log_lost_samples=$lost_samples"
	cost | sed -n 's/^aux_record/aux_record+lost_samples/p'
	rmmod testpmu
	load_test_pmu "log_throttle=$throttle"
	cost | sed -n 's/^aux_record/aux_record+throttle/p'
	rmmod testpmu
}

lost_samples=$(address_of perf_log_lost_samples)
throttle=$(address_of perf_log_throttle)
measure >without
load_module
measure >with
above "$(total throttle)" 0
awk -F = 'NR == FNR { without[$1] = $2; next } { print $1, without[$1], $2 }' without with
