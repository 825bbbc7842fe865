# SPDX-License-Identifier: GPL-2.0-only OR MIT

FUZZ_TARGETS := $(call programs,tests/fuzz/*.c)

$(FUZZ_TARGETS): %: %.o $(LIB)
	$(call link,-fsanitize=fuzzer)

fuzz-targets: $(FUZZ_TARGETS)

fuzz-programs:
	$Q$(MAKE) --no-print-directory O=$O/fuzz CC=clang-22 CFLAGS='-O1 -g' \
		SANITIZE=fuzzer-no-link,address,undefined fuzz-targets

.PHONY: fuzz-targets fuzz-programs
