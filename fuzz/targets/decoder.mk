decoder.tested := client/exchange/decoder.c
decoder.harness = client/base/text.c fuzz/client/texts.c \
	$(addprefix fuzz/sim/,compress.c memory.c reader.c) $(PARSER_SOURCES)
decoder.libraries := -lz
decoder.packages := zlib1g-dev
decoder.dictionary := fuzz/client/decoder.dict
decoder.max_len := 256
