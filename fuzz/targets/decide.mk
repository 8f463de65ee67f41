decide.tested := $(wildcard client/decide/*.c) client/exchange/decoder.c
decide.guiding := client/base/text.c $(wildcard client/request/*.c)
decide.harness = $(addprefix fuzz/client/,texts.c dates.c hosts.c urls.c) client/base/buffer.c \
	$(addprefix fuzz/sim/,memory.c reader.c) $(PARSER_SOURCES)
decide.libraries := $(CLIENT_CORE_LIBRARIES)
decide.packages := $(CLIENT_CORE_PACKAGES)
decide.dictionary := fuzz/client/decide.dict
decide.max_len := 128
