# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
#   make            the user programs and libtracevet, in build/
#   make module     build/kmod/tracevet.ko, for the running kernel or KDIR=...
#   make demo       provoke real loss in a guest and show it
#   make test       the tests, on the host and on six guest kernels
#   make test-bare  make, make demo, make deb and make test, each alone in a minimal root
#   make test-full  all of those, and the ones that take hours
#   make lint       formatting and static analysis
#   make bench      speed, beside the peers
#   make install    see packaging/install.mk, which also has `make deb`
#
# A part with more to build than its own *.c files has a rules.mk, which adds to PROGRAMS (installed),
# TEST_PROGRAMS (for tests on the host), GUEST_PROGRAMS (copied into guests) or BENCH_PROGRAMS.

SHELL := /bin/bash
O ?= build
ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
OBJCOPY ?= $(CROSS_COMPILE)objcopy
CLANG ?= clang
BPFTOOL ?= $(or $(shell command -v bpftool),/usr/sbin/bpftool)
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
VERSION := $(shell cut -s -d '"' -f 2 include/tracevet/version.h)
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
CC_IS_RECENT := $(shell version=$$($(CC) -dumpversion 2>/dev/null) && (($${version%%.*} >= 16)) && echo y)

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings \
	-Wformat=2 -Wundef $(if $(WERROR),-Werror)
# Only a recipe that compiles expands this, so the module builds with whatever its kernel wants.
STANDARD = $(if $(CC_IS_RECENT),-std=gnu23,$(error '$(CC)' is not GCC 16 or later; see docs/install.md))
# The second definition makes __u64 an unsigned long long on POWER too.
TV_CPPFLAGS = $(STANDARD) -D_GNU_SOURCE -D__SANE_USERSPACE_TYPES__ -Iinclude -Iuser $(CPPFLAGS)
TV_CFLAGS := $(WARNINGS) -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections \
	$(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all) $(CFLAGS)
TV_LDFLAGS := -Wl,--as-needed,--gc-sections,-z,defs $(LDFLAGS)

Q := $(if $(V),,@)
flag = $(findstring $1,$(firstword -$(MAKEFLAGS)))
say = $(if $(V)$(call flag,s),,@printf '  %-6s %s\n' $1 $@)
objects = $(patsubst %.c,$O/%.o,$(wildcard $1))
programs = $(patsubst %.c,$O/%,$(wildcard $1))

# $(link) makes a program of its prerequisites and its own LDLIBS; $(call link,-shared) a plugin.
define link
$(call say,LD)
$Q$(CC) $(TV_CFLAGS) $(TV_LDFLAGS) $1 -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LDLIBS) -lzstd
endef

# All of user/lib but its public face. The programs, the plugins and libtracevet link what they use.
LIB := $O/user/lib.a
PROGRAMS := $O/tracevet
UNIT_PROGRAMS := $(call programs,tests/unit/*.c)
TEST_PROGRAMS := $(call programs,tests/tools/*.c)
GUEST_PROGRAMS := $(call programs,tests/guest/*.c)
BENCH_PROGRAMS := $(call programs,tests/bench/*.c)

all:

# Before the first build, look for the tools and headers themselves, wherever they came from.
ifneq ($(filter all install install-programs install-library,$(or $(MAKECMDGOALS),all)),)
include $(if $(call flag,n),,$O/equipped.mk)
endif

$O/equipped.mk:
	@type $(foreach tool,AR CLANG BPFTOOL,$(firstword $($(tool)))) &>/dev/null && \
		$(CC) $(TV_CPPFLAGS) $(CFLAGS) -E -xc /dev/null &>/dev/null \
		$(addprefix -include ,bpf/libbpf.h microhttpd.h zstd.h) || scripts/deps build
	@mkdir -p $(@D) && touch $@

$O/%.o: %.c Makefile
	$(call say,CC)
	@mkdir -p $(@D)
	$Q$(CC) $(TV_CPPFLAGS) $(TV_CFLAGS) -MMD -MP -c -o $@ $<

$(LIB): $(call objects,$(shell find user/lib -name '*.c' ! -path '*/api/*' | sort))
	$(call say,AR)
	$Q$(RM) $@ && $(AR) rcs $@ $^

$O/tracevet: $(call objects,user/cli/*.c user/cli/*/*.c) $(LIB)
	$(link)

$(UNIT_PROGRAMS) $(TEST_PROGRAMS) $(GUEST_PROGRAMS) $(BENCH_PROGRAMS): %: %.o $(LIB)
	$(link)

include $(shell find user -name rules.mk | sort) $(wildcard tests/*.mk tests/*/*.mk packaging/*.mk kmod/*.mk)

all: $(PROGRAMS) $(LIBRARIES)
unit-programs: $(UNIT_PROGRAMS)
guest-programs: $(PROGRAMS) $(LIBRARIES) $(GUEST_PROGRAMS)
bench-programs: $(PROGRAMS) $(TEST_PROGRAMS) $(BENCH_PROGRAMS)

test-programs: $(PROGRAMS) $(LIBRARIES) $(TEST_PROGRAMS)
	$Q$(MAKE) --no-print-directory O=$O/asan SANITIZE=address,undefined CFLAGS='-O1 -g' unit-programs

list-guest-programs:
	@printf '%s\n' $(PROGRAMS) $(GUEST_PROGRAMS)

demo test lint bench:
	@scripts/$@

test-bare:
	@scripts/test bare

# The newest and the PREEMPT_RT kernels as well, the long suites, and ten minutes of each fuzzer.
test-full: test
	@scripts/deps full
	@scripts/test {x86_64,arm64}/{7.3,6.1-rt,6.12-rt}
	@scripts/test full bare
	@scripts/fuzz all

clean:
	$(RM) -r $O

-include $(shell find $O/user $O/tests -name '*.d' 2>/dev/null)

.PHONY: all demo test test-bare test-full lint bench clean unit-programs guest-programs list-guest-programs bench-programs test-programs
.DELETE_ON_ERROR:
