# Bugs that nobody chose: see docs/reviewing.md.

MUTANTS := $(BUILD)/mutants
# Nothing could kill a mutant of a kernel that this CPU does not run.
UNRUN_KERNEL := $(if $(shell grep -sm 1 avx512_vbmi2 /proc/cpuinfo),,parser/kernel_avx512.c)
MUTATED_parser := $(filter-out $(UNRUN_KERNEL),$(wildcard parser/*.[ch]))
MUTATED_client := $(wildcard $(patsubst %,client/%/*.[ch],decide request loop dial pool exchange engine))

# Those that test a mutant's file meet it in this order, so the likeliest come first.
HUNTERS_parser = model proxy api $(filter model_% proxy_% api_%,$(FUZZ_TARGETS))
HUNTERS_client = url decide decoder request engine

$(MUTANTS)/list-mutants: $(call objects,release,fuzz/mutants/list_mutants.c spec/bytes.c)
	$(call link,release)

mutated_files = $(if $(FILES),$(filter $(wildcard $(FILES)),$(MUTATED_$1)),$(MUTATED_$1))
mutated_areas = $(foreach area,parser client,$(if $(call mutated_files,$(area)),$(area)))

# $(call score_mutants,AREA,DEFAULT COUNT,LEAST PERCENTAGE)
score_mutants = $(if $(call mutated_files,$1),CLANG='$(CLANG)' LANGUAGE='$(LANGUAGE)' \
	LLHTTP_DIR='$(abspath $(LLHTTP_DIR))' TARGETS='$(HUNTERS_$1)' JOBS=$(JOBS) SECONDS_EACH=$(or $(TIME),16) \
	fuzz/mutants/score $(MUTANTS) $1 $(SEED) $(or $(COUNT),$2) $3 $(call mutated_files,$1) || status=1;)

.PHONY: fuzz-mutants
fuzz-mutants: ## Score the fuzzers on mechanical mutants: [SEED=1] [COUNT=] [FILES='parser/*'] [TIME=16] [JOBS=1]
	$(call with_packages,$(BUILD_PACKAGES) $(FUZZ_PACKAGES) lld-19 \
		$(call declared,packages,$(foreach area,$(mutated_areas),$(HUNTERS_$(area)))), \
		$(MUTANTS)/list-mutants $(LLHTTP_HEADER))
	$(Q)status=0; $(call score_mutants,parser,300,99) $(call score_mutants,client,150,90) exit $$status
