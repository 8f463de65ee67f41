# Models of the kernels' intrinsics, for the proofs: see docs/proofs.md.

INTRINSICS := $(BUILD)/modelled/tests/intrinsics
$(call add_flavor,modelled,$$(CC) -O3 -Itests/intrinsics/models)
$(foreach flavor,release aarch64,$(BUILD)/$(flavor)/tests/intrinsics/results.o): INCLUDES := -DREAL

$(INTRINSICS)/results: $(INTRINSICS)/results.o
	$(call link,modelled)

$(BUILD)/aarch64/tests/intrinsics/results: $(BUILD)/aarch64/tests/intrinsics/results.o
	$(call link,aarch64,$(CROSS_LINK))

portability-aarch64: portability-neon-models
portability-neon-models: $(INTRINSICS)/results $(BUILD)/aarch64/tests/intrinsics/results FORCE
	$(Q)tests/intrinsics/compare $< 'qemu-aarch64 $(word 2,$^)' neon

ifeq ($(shell uname -m),x86_64)
CHECKS += check-intrinsics/models check-intrinsics/avx512

$(BUILD)/release/tests/intrinsics/results: $(BUILD)/release/tests/intrinsics/results.o \
		$(BUILD)/libhardframe.a
	$(call link,release)

check-intrinsics/models: $(INTRINSICS)/results $(BUILD)/release/tests/intrinsics/results FORCE
	$(Q)tests/intrinsics/compare $< $(word 2,$^) avx2 avx512

# Few machines have AVX-512, and qemu lacks it. So that kernel is also run on the models.
$(INTRINSICS)/lanes: $(call objects,release,tests/parser/lanes.c)
$(INTRINSICS)/cases: $(call objects,release,tests/portability/cases.c $(FUZZ_SOURCES) $(SPEC_SOURCES))
$(INTRINSICS)/lanes $(INTRINSICS)/cases: $(BUILD)/libhardframe.a \
		$(call objects,modelled,parser/kernel_avx512.c tests/intrinsics/always_avx512.c)
	$(call link,release)

check-intrinsics/avx512: $(INTRINSICS)/lanes $(INTRINSICS)/cases FORCE
	$(Q)$(INTRINSICS)/lanes
	$(Q)$(INTRINSICS)/cases avx512 portable
endif
