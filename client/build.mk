# TLS=boringssl uses Debian's copy, or the build that BORINGSSL_DIR names. TLS=openssl uses OpenSSL 3.
TLS ?= boringssl

ifdef BORINGSSL_DIR
BORINGSSL_INCLUDES := -isystem $(BORINGSSL_DIR)/include
BORINGSSL_FOLDERS := $(addprefix $(BORINGSSL_DIR)/,lib lib64 build build/ssl build/crypto)
BORINGSSL_LIBRARIES := -lssl -lcrypto -lstdc++
else
BORINGSSL_INCLUDES := -isystem /usr/include/android
BORINGSSL_FOLDERS = $(wildcard /usr/lib/*/android)
BORINGSSL_LIBRARIES := -lssl -lcrypto
BORINGSSL_PACKAGES := android-libboringssl-dev
endif

TLS_INCLUDES_boringssl := $(BORINGSSL_INCLUDES)
TLS_LIBRARIES_boringssl = $(foreach folder,$(abspath $(wildcard $(BORINGSSL_FOLDERS))), \
	-L$(folder) $(if $(wildcard $(folder)/lib*.so),-Wl$(comma)-rpath$(comma)$(folder))) \
	$(BORINGSSL_LIBRARIES)
TLS_PACKAGES_boringssl := $(BORINGSSL_PACKAGES)
TLS_LIBRARIES_openssl := -lssl -lcrypto
TLS_PACKAGES_openssl := libssl-dev
$(if $(TLS_LIBRARIES_$(TLS)),,$(error TLS must be boringssl or openssl))

# The engine and the pure decisions, which need no I/O and no TLS.
CLIENT_CORE_SOURCES := $(wildcard $(patsubst %,client/%/*.c,base request decide engine))
CLIENT_CORE_LIBRARIES := -luriparser -lidn2 -lz
CLIENT_CORE_PACKAGES := liburiparser-dev libidn2-dev zlib1g-dev
CLIENT_SOURCES := $(CLIENT_CORE_SOURCES) $(wildcard client/io/*.c client/group/*.c)

# $(call client_libraries,TLS)
client_libraries = $(CLIENT_CORE_LIBRARIES) -lcares $(TLS_LIBRARIES_$1) -pthread
CLIENT_LIBRARIES = $(call client_libraries,$(TLS))
CLIENT_PACKAGES := $(CLIENT_CORE_PACKAGES) libc-ares-dev $(TLS_PACKAGES_$(TLS))

TEST_PACKAGES += $(CLIENT_PACKAGES)
LINT_INCLUDES += $(TLS_INCLUDES_$(TLS))
ALL += client

.PHONY: client
client: $(BUILD)/libhardframe-client.a ## Build the client library [TLS=openssl] [BORINGSSL_DIR=]

$(BUILD)/libhardframe-client.a: $(call objects,release,$(CLIENT_SOURCES))
	$(archive)
