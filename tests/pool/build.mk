# The pool links with nothing of the client's but client/base/.
$(BUILD)/asan/tests/pool/alone_test: $(call objects,asan,$(wildcard client/pool/*.c client/base/*.c))
