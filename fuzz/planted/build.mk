# Proof that the harness finds bugs: see docs/reviewing.md.

STRENGTH := $(BUILD)/strength
STRENGTH_PACKAGES := clang-19 libclang-rt-19-dev libstdc++-GCC-dev
SEED ?= 1

$(STRENGTH)/kernels: $(call objects,libfuzzer-harness,fuzz/planted/kernels.c) \
		$(call objects,libfuzzer,$(PARSER_SOURCES))
	$(call link,libfuzzer-harness)

# How to build a target again around other parser objects, as assignments for the shell.
$(STRENGTH)/%.recipe: fuzz-build-%-libfuzzer FORCE
	@mkdir -p $(@D)
	$(Q)printf "%s='%s'\n" >$@ sources '$($*.tested) $($*.guiding)' objects $(BUILD)/$($*.flavor) \
		compile '$(COMPILE_$($*.flavor)) -w -g0 $(if $(REPLAY),-fno-sanitize=fuzzer-no-link)' \
		language '$(LANGUAGE)' \
		link '$(COMPILE_$($*.flavor)) $(LDFLAGS) -fsanitize=fuzzer $(call objects,$($*.harness_flavor), \
			$($*.source) $($*.harness) $(MUTATOR_LIBFUZZER)) $(BUILD)/$($*.harness_flavor)/libharness.a'

chosen_bugs = $(subst $(comma), ,$(BUG))
strength_targets = $(filter $(FUZZ_TARGETS),$(sort $(shell \
	awk -f fuzz/planted/bugs.awk fuzz/planted/bugs/*.txt | \
	$(if $(BUG),grep $(patsubst %,-e '^% ',$(chosen_bugs)) |) cut -d ' ' -f 4)))

.PHONY: fuzz-strength

fuzz-strength: ## Plant bugs in a copy of the parser, and look for each: [BUG=names] [REPLAY=1] [SEED=1]
	$(call with_packages,$(BUILD_PACKAGES) $(STRENGTH_PACKAGES) \
		$(call declared,packages,$(strength_targets)), \
		$(STRENGTH)/kernels $(patsubst %,$(STRENGTH)/%.recipe,$(strength_targets)))
	$(Q)fuzz/planted/measure $(STRENGTH) $(FUZZ) $(if $(REPLAY),replay,$(SEED)) $(chosen_bugs)
