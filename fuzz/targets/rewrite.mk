rewrite.harness := $(addprefix fuzz/proxy/,trial.c canonical.c receiver.c sender.c relay.c) \
	fuzz/adapters/llhttp.c fuzz/adapters/http_parser.c fuzz/diff/excuses.c
rewrite.objects = $(call llhttp_objects,$1)
rewrite.libraries := -lhttp_parser
rewrite.packages := $(PEER_PACKAGES) libhttp-parser-dev
