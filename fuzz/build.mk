# The fuzzing commands. target.mk builds the targets, and docs/fuzzing.md is the manual.

FUZZ := $(BUILD)/fuzz
FUZZ_SOURCES := $(filter-out fuzz/harness/seeds.c,$(wildcard fuzz/harness/*.c fuzz/compare/*.c))
FUZZ_PACKAGES := clang-19 libclang-rt-19-dev llvm-19 libstdc++-GCC-dev $(PEER_PACKAGES)
AFL_PACKAGES := afl++ libclang-rt-dev
FUZZ_ENGINES := libfuzzer afl msan
FUZZ_TARGETS := $(basename $(notdir $(wildcard fuzz/targets/*.c)))

include fuzz/target.mk $(wildcard fuzz/targets/*.mk)
$(call fuzz_variant,model,small)
ifeq ($(shell uname -m),x86_64)
$(call fuzz_variant,model,32)
$(call fuzz_variant,proxy,32)
endif
include $(wildcard fuzz/*/build.mk)
$(foreach name,$(FUZZ_TARGETS),$(call fuzz_target,$(name)))

$(FUZZ)/write-seeds: $(call objects,release,fuzz/harness/seeds.c $(FUZZ_SOURCES) $(SPEC_SOURCES)) \
		$(BUILD)/libhardframe.a
	$(call link,release)

$(FUZZ)/seeds.done: $(FUZZ)/write-seeds spec/cases $(wildcard spec/cases/*.txt)
	$(call say,generate)
	$(Q)rm -rf $(FUZZ)/seeds && mkdir $(FUZZ)/seeds && $< spec/cases $(FUZZ)/seeds && touch $@

TARGET ?= $(FUZZ_TARGETS)
JOBS ?= 1
SLICE ?= 60
CAMPAIGN ?= $(FUZZ)/campaign

chosen_targets = $(call among,TARGET,$(subst $(comma), ,$(TARGET)),$(FUZZ_TARGETS))
among = $(if $(filter-out $3,$2),$(error $1 must be among: $3),$2)

# $(call pairs,DEFAULT ENGINES) lists TARGET:ENGINE for what was chosen.
pairs = $(or $(strip $(foreach engine,$(call chosen_engines,$1), \
		$(addsuffix :$(engine),$(call targets_for,$(engine),$(chosen_targets))))), \
	$(error Nothing to run: MSan needs a target that links no outside library, and a variant needs libFuzzer))
chosen_engines = $(call among,ENGINE,$(or $(subst $(comma), ,$(ENGINE)),$1),$(FUZZ_ENGINES))

# $(call build_pairs,PAIRS), as a recipe.
build_pairs = $(call with_packages,$(BUILD_PACKAGES) $(FUZZ_PACKAGES) \
	$(if $(filter %:afl,$1),$(AFL_PACKAGES)) $(call declared,packages,$(chosen_targets)), \
	$(addprefix fuzz-build-,$(subst :,-,$1)))
covered_targets = $(sort $(foreach name,$(chosen_targets),$($(name).corpus)))
coverage_pairs = $(addsuffix :coverage,$(covered_targets))

.PHONY: fuzz fuzz-campaign coverage corpus fuzz-export lint-workflows

fuzz: ## Fuzz once: [TARGET=names] [ENGINE=libfuzzer|afl|msan] [TIME=seconds each] [JOBS=1]
	$(call build_pairs,$(call pairs,libfuzzer))
	$(Q)fuzz/engines/run $(FUZZ) $(or $(TIME),30) $(JOBS) $(call pairs,libfuzzer)

fuzz-campaign: ## Rotate targets and engines until stopped: [TARGET=] [ENGINE=] [TIME=in all] [JOBS=]
	$(call build_pairs,$(call pairs,$(FUZZ_ENGINES)) $(coverage_pairs) \
		$(addsuffix :libfuzzer,$(covered_targets)))
	$(Q)exec fuzz/engines/start-campaign $(FUZZ) $(CAMPAIGN) $(or $(TIME),0) $(SLICE) $(JOBS) \
		$(call pairs,$(FUZZ_ENGINES))

coverage: ## Show how much of the code corpus/ reaches, as a table and as pages: [TARGET=names]
	$(call build_pairs,$(coverage_pairs))
	$(Q)fuzz/engines/coverage $(FUZZ) . corpus $(covered_targets) >$(FUZZ)/coverage.txt
	$(Q)cat $(FUZZ)/coverage.txt
	$(if $(filter-out $(chosen_targets),$(FUZZ_TARGETS)),, \
		$(Q)fuzz/engines/require-coverage $(FUZZ)/coverage.txt)

corpus: ## Add to corpus/ the few inputs from earlier runs that reach new code: [TARGET=names]
	$(call build_pairs,$(coverage_pairs) $(addsuffix :libfuzzer,$(covered_targets)))
	$(Q)fuzz/engines/grow-corpus $(FUZZ) $(CAMPAIGN) $(covered_targets)

# For .clusterfuzzlite/build.sh, which sets the OSS_ variables and OUT.
exported_targets = $(call targets_for,oss $(if $(filter memory,$(SANITIZER)),msan),$(chosen_targets))
fuzz-export:
	$(call with_packages,zip $(call declared,packages,$(exported_targets)), \
		$(patsubst %,fuzz-build-%-oss,$(exported_targets)))
	$(Q)fuzz/engines/export $(FUZZ) $(OUT) $(exported_targets)

LINT_NEEDS += lint-workflows
lint-workflows:
	$(Q).github/lint-workflows $(BUILD)/actionlint
