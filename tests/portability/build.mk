# Other CPUs, under qemu-user, and microcontrollers: see docs/portability.md.

FOOTPRINT_PACKAGES := clang-19 lld-19 llvm-19
PORTABILITY_PACKAGES := $(FOOTPRINT_PACKAGES) qemu-user \
	$(foreach port,arm64 armel i386 s390x,libc6-dev-$(port)-cross libgcc-GCC-dev-$(port)-cross)

# ---- Freestanding ----

CORTEX_CPUS := cortex-m4 cortex-m0plus
CORTEX_FLAGS := --target=arm-none-eabi -Os -ffreestanding -nostdlibinc -ffunction-sections \
	-fdata-sections -fstack-usage
$(foreach cpu,$(CORTEX_CPUS),$(call add_flavor,$(cpu),$$(CLANG) -mcpu=$(cpu) $$(CORTEX_FLAGS)))

FOOTPRINTS := $(addprefix footprint-,$(CORTEX_CPUS))
$(foreach cpu,$(CORTEX_CPUS),$(eval \
	footprint-$(cpu): $(call objects,$(cpu),$(PARSER_SOURCES) tests/portability/state.c)))
$(FOOTPRINTS): footprint-%: FORCE
	$(Q)tests/portability/footprint $(if $(filter cortex-m4,$*),--targets) $* $(BUILD)/$*

# ---- Emulated ----

# The parser's fuzz targets that have a corpus and need no outside library.
EMULATED_TARGETS := $(foreach name,$(filter $(FUZZ_TARGETS),$(notdir $(wildcard corpus/*))), \
	$(if $($(name).libraries)$($(name).packages)$(filter-out parser/%,$($(name).tested)),,$(name)))
EMULATED_PROGRAMS := cases lanes $(addprefix replay-,$(EMULATED_TARGETS))

# Without large files, a 32-bit readdir fails on a 64-bit host's file system.
cross_compiler = $$(CLANG) --target=$1 -O2 -D_FILE_OFFSET_BITS=64
$(call add_flavor,aarch64,$(call cross_compiler,aarch64-linux-gnu))
$(call add_flavor,i686,$(call cross_compiler,i686-linux-gnu))
$(call add_flavor,s390x,$(call cross_compiler,s390x-linux-gnu))
$(call add_flavor,armel,$(call cross_compiler,armv7a-linux-gnueabi))
CROSS_LINK := -static -fuse-ld=lld

# $(call emulated_programs,FLAVOR,THE PARSER'S FLAVOR,LINK FLAGS)
define emulated_programs
$(BUILD)/$1/emulated/cases: $(call objects,$1,tests/portability/cases.c)
$(BUILD)/$1/emulated/lanes: $(call objects,$1,tests/parser/lanes.c)
$(foreach name,$(EMULATED_TARGETS),
$(BUILD)/$1/emulated/replay-$(name): \
	$(call objects,$1,fuzz/engines/replay.c $($(name).source) $($(name).harness) $($(name).guiding)))
$(addprefix $(BUILD)/$1/emulated/,$(EMULATED_PROGRAMS)): $(call objects,$2,$(PARSER_SOURCES)) \
		$(call objects,$1,$(FUZZ_SOURCES) $(SPEC_SOURCES))
	$$(call link,$1,$3)
endef
$(foreach flavor,aarch64 i686 s390x,$(eval $(call emulated_programs,$(flavor),$(flavor),$(CROSS_LINK))))
$(eval $(call emulated_programs,release,release))
# The very objects that are built for the microcontroller, called from a Linux program.
$(eval $(call emulated_programs,armel,cortex-m0plus,$(CROSS_LINK)))

# $(call platform,NAME,FLAVOR,EMULATOR,KERNELS)
define platform
PLATFORMS += portability-$1
portability-$1: $(addprefix $(BUILD)/$2/emulated/,$(EMULATED_PROGRAMS)) FORCE
	$(Q)tests/portability/emulate $1 '$3' '$4' $(BUILD)/$2/emulated $(EMULATED_TARGETS)
endef
$(eval $(call platform,aarch64,aarch64,qemu-aarch64 -cpu cortex-a72,neon portable))
$(eval $(call platform,i686,i686,qemu-i386,portable))
$(eval $(call platform,s390x,s390x,qemu-s390x,portable))
$(eval $(call platform,thumb-1,armel,qemu-arm,portable))
$(eval $(call platform,nehalem,release,qemu-x86_64 -cpu Nehalem,portable))
$(eval $(call platform,haswell,release,qemu-x86_64 -cpu Haswell$(comma)check=off,avx2 portable))

portability-headers: FORCE
	$(Q)tests/portability/headers $(CLANG)

.PHONY: portability footprint

portability: ## Run the cases and corpus on other CPUs under qemu; check the footprint and headers
	$(call with_packages,$(BUILD_PACKAGES) $(PORTABILITY_PACKAGES), \
		--output-sync=target $(PLATFORMS) $(FOOTPRINTS) portability-headers)

footprint: ## Print the parser's flash, state, stack and undefined symbols on Cortex-M
	$(call with_packages,$(FOOTPRINT_PACKAGES),--output-sync=target $(FOOTPRINTS))
