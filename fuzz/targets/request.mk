request.tested := $(addprefix client/request/,request.c fields.c body.c head.c) client/decide/redirect.c
request.guiding := client/base/text.c client/base/buffer.c
request.harness = $(addprefix fuzz/client/,texts.c hosts.c urls.c wanted.c) \
	$(addprefix client/request/,url.c host.c address.c) fuzz/sim/memory.c fuzz/sim/reader.c \
	$(PARSER_SOURCES)
request.libraries := $(CLIENT_CORE_LIBRARIES)
request.packages := $(CLIENT_CORE_PACKAGES)
request.dictionary := fuzz/client/url.dict
request.max_len := 128
