# SPDX-License-Identifier: GPL-2.0-only OR MIT
# classify.c is built once more for each x86 vector layer; lanes.c picks one at run time.

$O/user/lib/aux/pt/simd/classify%o: TV_CFLAGS += $(if $(SANITIZE),-DKEEP_LOOPS)

ifeq ($(MACHINE),x86_64)
PT_CLASSIFIERS := $O/user/lib/aux/pt/simd/classify_avx2.o $O/user/lib/aux/pt/simd/classify_avx512.o
PT_FLAGS_avx2 := -mavx2
PT_FLAGS_avx512 := -mavx512f -mavx512bw

# The baseline, SSE2, has no byte shuffle.
$O/user/lib/aux/pt/simd/classify.o: TV_CFLAGS += -mssse3
$O/user/lib/aux/pt/pool.o: TV_CFLAGS += -mprfchw

$(PT_CLASSIFIERS): $O/user/lib/aux/pt/simd/classify_%.o: user/lib/aux/pt/simd/classify.c user/lib/aux/pt/simd/rules.mk Makefile
	$(call say,CC)
	@mkdir -p $(@D)
	$Q$(CC) $(TV_CPPFLAGS) $(TV_CFLAGS) $(PT_FLAGS_$*) -DLAYER='"lib/aux/pt/simd/vec_$*.h"' \
		-DCLASSIFIER=tv_pt_classifier_$* -MMD -MP -c -o $@ $<

$(LIB): $(PT_CLASSIFIERS)
endif
