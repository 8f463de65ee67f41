escape.tested := $(addprefix client/cli/,escape.c utf8.c check/message.c)
escape.harness := fuzz/client/texts.c fuzz/sim/reader.c
escape.libraries := $(COMMAND_LIBRARIES)
escape.packages := $(COMMAND_PACKAGES)
escape.max_len := 128
