url.tested := $(addprefix client/request/,url.c host.c address.c)
url.guiding := client/base/text.c client/base/buffer.c
url.harness := $(addprefix fuzz/client/,texts.c hosts.c urls.c) fuzz/sim/memory.c fuzz/sim/reader.c
url.libraries := $(CLIENT_CORE_LIBRARIES) -Xlinker --wrap=idn2_to_ascii_8z
url.packages := $(CLIENT_CORE_PACKAGES)
url.dictionary := fuzz/client/url.dict
url.max_len := 200
