include client/io/tls.mk

# The engine and the pure decisions, which need no I/O and no TLS.
CLIENT_CORE_SOURCES := $(wildcard $(patsubst %,client/%/*.c,base request decide loop dial pool exchange engine))
CLIENT_CORE_LIBRARIES := -lidn2 -lz
CLIENT_CORE_PACKAGES := libidn2-dev zlib1g-dev
CLIENT_SOURCES := $(CLIENT_CORE_SOURCES) $(wildcard client/io/*.c client/group/*.c)

# $(call client_libraries,TLS)
client_libraries = $(CLIENT_CORE_LIBRARIES) -lcares $(TLS_LIBRARIES_$1) -pthread
CLIENT_LIBRARIES = $(call client_libraries,$(TLS))
CLIENT_PACKAGES := $(CLIENT_CORE_PACKAGES) libc-ares-dev ca-certificates $(TLS_PACKAGES_$(TLS))

TEST_PACKAGES += $(CLIENT_PACKAGES)
LINT_INCLUDES += $(TLS_INCLUDES_$(TLS))
ALL += client

.PHONY: client
client: $(BUILD)/libhardframe-client.a ## Build the client library [TLS=openssl|boringssl] [BORINGSSL_DIR=]

$(BUILD)/libhardframe-client.a: $(call objects,release,$(CLIENT_SOURCES))
	$(archive)
