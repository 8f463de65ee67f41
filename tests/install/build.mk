INSTALL_PACKAGES := binutils cmake git pkg-config util-linux $(TLS_PACKAGES_android) \
	$(TLS_PACKAGES_openssl)
TEST_PACKAGES += binutils clang-19 cmake groff-base

# All that runs the spec's cases, but for a parser.
$(BUILD)/release/libcases.a: \
		$(call objects,release,tests/portability/cases.c $(FUZZ_SOURCES) $(SPEC_SOURCES))
	$(archive)

check-install/amalgamation: $(BUILD)/release/libcases.a $(BUILD)/hardframe
check-install/amalgamation: export AMALGAMATION_COMPILERS := gcc $(CLANG)
check-install/amalgamation: export AMALGAMATION_WARNINGS := $(WARNINGS)
check-install/manual: $(BUILD)/hardframe $(BUILD)/hardframe.1

.PHONY: check-install
check-install: ## Install from the archive and from git into scratch folders, and use both
	$(call with_packages,$(BUILD_PACKAGES) $(CLIENT_PACKAGES) $(COMMAND_PACKAGES) \
		$(INSTALL_PACKAGES) $(NGINX_PACKAGES),$(NGINX) $(CERTIFICATES)/server.pem)
	$(Q)BUILD=$(BUILD) NGINX=$(NGINX) tests/install/run
