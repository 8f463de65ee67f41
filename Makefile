# `make help` lists the targets. Each folder keeps its own rules in a build.mk.

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:
MAKEFLAGS += --no-builtin-rules --no-print-directory

CFLAGS ?= -O2 -g
CLANG ?= clang-19
BUILD ?= build
comma := ,
CORES := $(shell getconf _NPROCESSORS_ONLN)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	$(if $(WERROR),-Werror)
LANGUAGE := -std=c11 -D_GNU_SOURCE -I. -Iparser -Iclient
SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

# Recipes print one short line each; V=1 shows the commands.
Q := $(if $(V),,@)
say = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),,@echo '  $1 $@' >&2)

# $(call add_flavor,NAME,COMPILER AND FLAGS) compiles any source into $(BUILD)/NAME/, again whenever
# the command changes. INCLUDES adds flags for chosen objects.
define flavor_rules
COMPILE_$1 = $2
$(BUILD)/$1/%.o: %.c $(BUILD)/$1/command
	@mkdir -p $$(@D)
	$$(call say,compile)
	$(Q)$$(COMPILE_$1) $$(LANGUAGE) $$(WARNINGS) $$(INCLUDES) -MMD -MP -c $$< -o $$@
$(BUILD)/$1/command: FORCE
	@mkdir -p $$(@D)
	@echo '$$(COMPILE_$1) $$(WARNINGS)' | cmp -s - $$@ || echo '$$(COMPILE_$1) $$(WARNINGS)' >$$@
endef
add_flavor = $(eval $(call flavor_rules,$1,$2))

# $(call objects,FLAVOR,SOURCES)
objects = $(patsubst %.c,$(BUILD)/$1/%.o,$2)

# $(call link,FLAVOR,LIBRARIES), as a recipe.
define link
@mkdir -p $(@D)
$(call say,link)
$(Q)$(COMPILE_$1) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) $2 -o $@
endef

define archive
$(call say,archive)
$(Q)rm -f $@ && $(AR) rcs $@ $^
endef

# $(call with_packages,PACKAGES,TARGETS), as a recipe: install what is missing, then build.
define with_packages
@.tools/need-packages $1
+@$(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(CORES)) $2
endef

include .tools/hardening.mk
$(call add_flavor,release,$$(CC) $$(HARDENING) $$(CPPFLAGS) $$(CFLAGS) $$(PIC) $$(TLS_INCLUDES_$$(TLS)))
$(call add_flavor,asan,$$(CC) $$(SANITIZE) $$(TLS_INCLUDES_$$(TLS)))

SPEC_SOURCES := $(wildcard spec/*.c)
BUILD_PACKAGES := gcc libc6-dev
TEST_PACKAGES := check pkg-config
LINT_PACKAGES := clang-format-19 clang-tidy-19 shellcheck

# A build.mk adds to: ALL, CHECKS (targets that `make test` runs), the *_PACKAGES lists, and
# LINT_NEEDS and LINT_INCLUDES (what clang-tidy needs to find headers).
include parser/build.mk .tools/peers.mk client/build.mk client/cli/build.mk fuzz/build.mk
include .tools/package.mk tests/build.mk $(wildcard tests/*/build.mk) docs/examples/build.mk

.PHONY: all test checks lint lint-tools clean help FORCE

all: $(ALL) ## Build the libraries and the command into build/. Installs nothing

test: ## Install what is missing, then run every test under ASan and UBSan
	@.tools/need-packages $(PEER_PACKAGES)
	+@$(MAKE) -s $(LLHTTP_HEADER) || true
	$(call with_packages,$(BUILD_PACKAGES) $(TEST_PACKAGES),--output-sync=target checks)
	@echo 'All tests passed.'

checks: $(filter-out $(checks_left_out),$(CHECKS))
	$(if $(checks_left_out),@echo 'Not tested: the comparisons that need llhttp $(LLHTTP_KNOWN). \
		This llhttp is $(or $(llhttp_version),missing).')

C_FILES = $(shell find parser client spec fuzz tests docs -name '*.[ch]')
SHELL_FILES = $(shell grep -rlE '^\#!/bin/(ba)?sh' --exclude-dir=.git --exclude-dir=corpus \
	--exclude-dir=build .)

# $(call tidy,FILES,FLAGS). Every check covers all code, but in tests fewer paths are followed.
tidy = $(Q)printf '%s\n' $1 | xargs -P $(CORES) -I{} clang-tidy-19 --quiet {} -- \
	$(LANGUAGE) $(WARNINGS) -fno-caret-diagnostics $(LINT_INCLUDES) $2
SHALLOW_ANALYSIS := -Xclang -analyzer-config -Xclang max-nodes=15000

lint: ## Run clang-format, clang-tidy and shellcheck over all code
	$(call with_packages,$(BUILD_PACKAGES) $(TEST_PACKAGES) $(LINT_PACKAGES),lint-tools)

lint-tools: $(LINT_NEEDS)
	$(Q)clang-format-19 --dry-run --Werror $(C_FILES)
	$(Q)shellcheck -x $(SHELL_FILES) client/cli/completion/*.bash
	$(call tidy,$(filter parser/%.c client/%.c,$(C_FILES)))
	$(call tidy,$(filter-out parser/% client/% %.h,$(C_FILES)),$(SHALLOW_ANALYSIS))

clean: ## Remove build/
	rm -rf $(BUILD)

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | \
		awk -F '\t' '{ printf "  make %-15s %s\n", $$1, $$2 }'

-include $(wildcard $(addprefix $(BUILD)/*/,*/*.d */*/*.d */*/*/*.d */*/*/*/*.d))
