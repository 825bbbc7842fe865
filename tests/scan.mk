# SPDX-License-Identifier: GPL-2.0-only OR MIT

$(addprefix $O/tests/,unit/pt_packets unit/pt_scan unit/perfdata unit/verdict unit/remedy tools/mktrace \
	tools/iptscan): LDLIBS += -lipt

# The AVX-512 layer on SIMDe's emulation of its intrinsics, so that any CPU can test it.
$O/tests/unit/classify_simde.o: user/lib/aux/pt/simd/classify.c tests/scan.mk Makefile
	$(call say,CC)
	@mkdir -p $(@D)
	$Q$(CC) $(TV_CPPFLAGS) $(WARNINGS) -Wno-psabi -O1 -fPIC -DSIMDE_NO_INLINE -DKEEP_LOOPS \
		-DSIMDE_ENABLE_NATIVE_ALIASES -include simde/x86/avx512.h \
		-DLAYER='"lib/aux/pt/simd/vec_avx512.h"' -DCLASSIFIER=emulated_avx512 -MMD -MP -c -o $@ $<

$O/tests/unit/pt_scan: $O/tests/unit/classify_simde.o

test-programs: tsan-programs
tsan-programs:
	$Q$(MAKE) --no-print-directory O=$O/tsan SANITIZE=thread CFLAGS='-O1 -g' \
		$O/tsan/tests/unit/pt_scan $O/tsan/tests/unit/library_threads

.PHONY: tsan-programs
