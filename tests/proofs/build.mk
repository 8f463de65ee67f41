# Proofs of the parser: see docs/proofs.md.

PROOFS := $(shell sed -n 's/^PROOF(\(.*\)) {$$/\1/p' tests/proofs/harnesses/*.c)
QUICK_PROOFS := hf_pass_class hf_read_decimal hf_read_transfer_encoding hf_name_of hf_finish \
	hf_pass_chunk_data controls_avx512
PROOF_BUGS := $(shell sed -n 's/^bug //p' tests/proofs/bugs/*.txt)
PROOF_PACKAGES := cadical gcc

# CBMC is newer than Debian 12's C library, so it runs through its own suite's loader, as does
# Kissat. CBMC_DIR names a folder with your own cbmc, goto-cc, goto-instrument and kissat.
ifdef CBMC_DIR
CBMC_PROGRAMS := $(CBMC_DIR)
else
CBMC_PROGRAMS := $(PEERS)/cbmc/wrappers
PROOF_PACKAGES += $(PEER_PACKAGES)
$(CBMC_PROGRAMS)/cbmc: tests/proofs/unpack-cbmc
	$(Q)$< $(PEERS)/cbmc
endif

# $(call proof_runs,PROOFS): each at both widths, and each of their planted bugs at one.
# The vector kernels are built only for 64 bits.
VECTOR_PROOFS := $(shell sed -n 's/^PROOF(\(.*\)) {$$/\1/p' tests/proofs/harnesses/kernels.c \
	tests/proofs/harnesses/scan.c)
narrowest = prove-$(if $(filter $1,$(VECTOR_PROOFS)),64,32)/
proof_runs = $(foreach proof,$1,$(sort prove-64/$(proof) $(call narrowest,$(proof))$(proof)) \
	$(addprefix $(call narrowest,$(proof)),$(or $(filter $(proof).%,$(PROOF_BUGS)),$(error $(proof) has no planted bug))))

.PHONY: prove prove-quick prove-mutants

prove: ## Prove the parser with CBMC, and check that each proof finds a planted bug: [PROOF=name]
	$(call with_packages,$(PROOF_PACKAGES),$(call proof_runs,$(or $(PROOF),$(PROOFS))))

prove-quick: ## The proofs that take seconds
	$(call with_packages,$(PROOF_PACKAGES),$(call proof_runs,$(QUICK_PROOFS)))

prove-mutants: $(MUTANTS)/list-mutants ## After prove and fuzz-mutants, score the proofs on mutants: [COUNT=50]
	$(Q)tests/proofs/try-mutants $(CBMC_PROGRAMS) $(BUILD) $(or $(COUNT),50)

prove-32/%: $(CBMC_PROGRAMS)/cbmc FORCE
	$(Q)tests/proofs/prove $(CBMC_PROGRAMS) $(BUILD)/proofs $* 32

prove-64/%: $(CBMC_PROGRAMS)/cbmc FORCE
	$(Q)tests/proofs/prove $(CBMC_PROGRAMS) $(BUILD)/proofs $* 64
