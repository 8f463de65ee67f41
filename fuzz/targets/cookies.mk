cookies.tested := client/cli/check/run/cookies.c
cookies.harness = client/cli/options.c client/cli/span.c $(PARSER_SOURCES) \
	$(wildcard client/base/*.c client/request/*.c)
cookies.libraries := $(CLIENT_CORE_LIBRARIES)
cookies.packages := $(CLIENT_CORE_PACKAGES)
cookies.max_len := 256
