# The client's suites run in four variants: under ASan with UBSan and under TSan, with each TLS
# library. `make check-client/NAME` runs the first; check-client/NAME@tsan-openssl, say, runs
# another; and `make check-client` runs everything here.

CLIENT_SUITES := $(filter client/%,$(SUITES))
CLIENT_TESTED := $(CLIENT_SOURCES) $(PARSER_SOURCES) $(wildcard tests/client/support/*.c)
# Only these are compiled once for each library.
CLIENT_TESTED_TLS := $(wildcard client/io/tls*.c tests/client/support/*_tls.c)
OTHER_TLS := $(if $(filter openssl,$(TLS)),android,openssl)

TEST_PACKAGES += dnsmasq-base util-linux $(TLS_PACKAGES_$(OTHER_TLS))
SERVERS := $(NGINX) $(CERTIFICATES)/server.pem

SANITIZE_THREADS := -O1 -g -fsanitize=thread
$(call add_flavor,client-tsan,$$(CC) $$(SANITIZE_THREADS) $$(TLS_INCLUDES_$$(TLS)))
$(call add_flavor,client-tsan-other,$$(CC) $$(SANITIZE_THREADS) $$(TLS_INCLUDES_$$(OTHER_TLS)))
$(call add_flavor,client-asan-other,$$(CC) $$(SANITIZE) $$(TLS_INCLUDES_$$(OTHER_TLS)))

# $(call client_variant,NAME,FLAVOR,FLAVOR OF THE TLS FILES,TLS LIBRARY,SUITES)
define client_variant
$(BUILD)/variants/$1/libtested.a: $(call objects,$3,$(CLIENT_TESTED_TLS)) \
		$(call objects,$2,$(filter-out $(CLIENT_TESTED_TLS),$(CLIENT_TESTED)) $(SUPPORT_SOURCES))
	@mkdir -p $$(@D)
	$$(archive)
$(BUILD)/variants/$1/%: $(BUILD)/$2/tests/client/%.o $(BUILD)/variants/$1/libtested.a
	$$(call link,$2,$$(TEST_LIBRARIES) $$(call client_libraries,$4))
$(addsuffix @$1,$(addprefix check-,$5)): check-client/%@$1: $(BUILD)/variants/$1/%_test $(SERVERS) FORCE
	$(Q)BUILD=$(BUILD) $$< || { echo 'That was $$@.' >&2; exit 1; }
CLIENT_CHECKS += $(addsuffix @$1,$(addprefix check-,$5))
endef

# The footprint is measured where the allocator is glibc's, too.
CLIENT_VARIED := $(filter-out client/footprint,$(CLIENT_SUITES))
$(eval $(call client_variant,release,release,release,$(TLS),client/footprint))
$(eval $(call client_variant,asan-$(OTHER_TLS),asan,client-asan-other,$(OTHER_TLS),$(CLIENT_VARIED)))
$(eval $(call client_variant,tsan-$(TLS),client-tsan,client-tsan,$(TLS),$(CLIENT_VARIED)))
$(eval $(call client_variant,tsan-$(OTHER_TLS),client-tsan,client-tsan-other,$(OTHER_TLS),$(CLIENT_VARIED)))

# The first variant is the one that tests/build.mk makes of every suite.
CLIENT_PROGRAMS := $(CLIENT_SUITES:%=$(BUILD)/asan/tests/%_test) $(BUILD)/asan/tests/client/soak
$(CLIENT_PROGRAMS): $(call objects,asan,$(CLIENT_TESTED))
$(CLIENT_PROGRAMS): TEST_LIBRARIES += $(CLIENT_LIBRARIES)
$(addprefix check-,$(CLIENT_SUITES)): $(SERVERS)

$(BUILD)/asan/tests/client/soak: $(BUILD)/asan/tests/client/soak.o
	$(call link,asan,$(TEST_LIBRARIES))

check-client/soak: $(BUILD)/asan/tests/client/soak $(CERTIFICATES)/server.pem FORCE
	$(Q)BUILD=$(BUILD) $< 20000 1

check-docs/client_examples: $(SERVERS)

CHECKS += $(CLIENT_CHECKS) check-client/soak

.PHONY: check-client soak run-soak
check-client: $(addprefix check-,$(CLIENT_SUITES)) $(CLIENT_CHECKS) check-client/soak

soak: ## Send a million requests to a server that closes, resets and stalls [REQUESTS=] [SEED=]
	$(call with_packages,$(BUILD_PACKAGES) $(CLIENT_PACKAGES) check pkg-config openssl,run-soak)

run-soak: $(BUILD)/variants/release/soak $(CERTIFICATES)/server.pem
	$(Q)BUILD=$(BUILD) $< $(or $(REQUESTS),1000000) $(or $(SEED),1)
