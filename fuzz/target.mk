# Builds a fuzz target in every way, from the lines `NAME.KEY := VALUE` in targets/NAME.mk:
#
#   tested      Sources that guide the engine, and that coverage reports. By default the parser,
#               with its dictionary, seeds and mutator
#   harness     Other sources. harness/, compare/ and spec/ are always at hand
#   guiding     Sources that guide the engine but are not reported
#   objects     Objects with rules of their own. Set it with `=`; $1 is the flavor
#   libraries   Link flags. Any rules out MSan
#   packages    Debian packages to install
#   includes    Compiler flags for the target and its harness; `headers` are made first
#   dictionary  A file
#   seeds       Folders, besides corpus/NAME. For a folder F under build/, F.done is made first
#   mutator     `yes` for the grammar mutator, which needs the parser
#   keeps       What `make corpus` keeps inputs for: `edges`, `counts` too, or `values` too
#   max_len     The longest input, by default 1024
#
# Each way has two flavors. Coverage guides the engine through the code under test; the harness and
# the model are built without it, which would only slow them.

MSAN := -O2 -g -fno-omit-frame-pointer -fsanitize=memory
# Unoptimised, so that libFuzzer's edges are the branches of the source.
COVERAGE := -O0 -fprofile-instr-generate -fcoverage-mapping -fcoverage-compilation-dir=.
AFL_CC := AFL_QUIET=1 afl-clang-fast

$(call add_flavor,libfuzzer,$$(CLANG) $$(SANITIZE) -O2 -fsanitize=fuzzer-no-link)
$(call add_flavor,libfuzzer-harness,$$(CLANG) $$(SANITIZE) -O2)
$(call add_flavor,msan,$$(CLANG) $$(MSAN) -fsanitize=fuzzer-no-link)
$(call add_flavor,msan-harness,$$(CLANG) $$(MSAN))
$(call add_flavor,afl,$$(AFL_CC) $$(SANITIZE) -O2)
$(call add_flavor,afl-harness,AFL_NOOPT=1 $$(AFL_CC) $$(SANITIZE) -O2)
$(call add_flavor,cmplog,AFL_LLVM_CMPLOG=1 $$(AFL_CC) -O2)
$(call add_flavor,coverage,$$(CLANG) $$(COVERAGE) -fsanitize=fuzzer-no-link)
$(call add_flavor,plain,$$(CLANG) -O2 -fPIC)
$(call add_flavor,oss,$$(CC) $$(OSS_CFLAGS))
$(call add_flavor,oss-harness,$$(CC) $$(OSS_CFLAGS) -fno-sanitize=fuzzer-no-link)
# The variants of the parser that ship besides: see fuzz_variant.
# Left to itself, clang would take the cross compiler's libraries, which lack libstdc++.
M32 := -m32 --gcc-install-dir=/usr/lib/gcc/x86_64-linux-gnu/$(shell gcc -dumpversion 2>/dev/null) \
	-idirafter /usr/include/x86_64-linux-gnu
$(call add_flavor,libfuzzer-small,$$(COMPILE_libfuzzer) -Os)
$(call add_flavor,oss-small,$$(COMPILE_oss) -Os)
$(call add_flavor,libfuzzer-32,$$(COMPILE_libfuzzer) $$(M32))
$(call add_flavor,libfuzzer-32-harness,$$(COMPILE_libfuzzer-harness) $$(M32))
COMPILE_oss-link = $(CXX) $(CXXFLAGS)

FUZZ_FLAVORS := libfuzzer msan afl cmplog coverage oss asan
FUZZ_HARNESS_FLAVORS := libfuzzer-harness msan-harness afl-harness plain oss-harness asan \
	libfuzzer-32-harness
$(foreach flavor,$(FUZZ_FLAVORS),$(call peer_flavor,$(flavor)))

# An archive, so that a target takes only the parts that it uses.
define harness_rules
$(BUILD)/$1/libharness.a: $(call objects,$1,$(FUZZ_SOURCES) $(SPEC_SOURCES))
	$$(archive)
endef
$(foreach flavor,$(FUZZ_HARNESS_FLAVORS),$(eval $(call harness_rules,$(flavor))))

MUTATOR_CORE := $(filter-out %/libfuzzer.c %/afl.c,$(wildcard fuzz/mutator/*.c))
MUTATOR_LIBFUZZER := $(MUTATOR_CORE) fuzz/mutator/libfuzzer.c

$(FUZZ)/mutator.so: $(call objects,plain,fuzz/mutator/afl.c $(MUTATOR_CORE) $(PARSER_SOURCES)) \
		$(BUILD)/plain/libharness.a
	$(call link,plain,-shared -z defs)

# $(call declared,KEY,TARGETS)
declared = $(sort $(foreach name,$2,$($(name).$1)))

# $(call targets_for,ENGINE,TARGETS). MSan takes what an uninstrumented library wrote for garbage.
targets_for = $(foreach name,$2,$(if $(or $(and $(filter msan,$1),$($(name).libraries)), \
	$(filter $1,$($(name).lacks))),,$(name)))

define target_defaults
ifndef $1.tested
$1.tested := $(PARSER_SOURCES)
$1.dictionary ?= fuzz/harness/http.dict
$1.seeds ?= $(FUZZ)/seeds
$1.mutator ?= yes
endif
$1.source ?= fuzz/targets/$1.c
$1.max_len ?= 1024
$1.keeps ?= edges
$1.corpus ?= $1
$1.flavor ?= libfuzzer
$1.harness_flavor ?= libfuzzer-harness
$1.oss_flavor ?= oss
endef

# $(call binary_rules,TARGET,SUFFIX,FLAVOR,HARNESS FLAVOR,MORE HARNESS,LINK FLAGS[,LINK FLAVOR])
define binary_rules
$(FUZZ)/bin/$1$2: $(call objects,$4,$($1.source) $($1.harness) $5) $(BUILD)/$4/libharness.a \
		$(call objects,$3,$($1.tested) $($1.guiding)) $(call $1.objects,$3) \
		$(wildcard fuzz/targets/$1.mk)
	$$(call link,$(or $7,$3),$6 $$($1.libraries))
endef

# What the scripts in engines/ know of a target is in its data folder.
define target_rules
$(call binary_rules,$1,,$($1.flavor),$($1.harness_flavor),$2,-fsanitize=fuzzer)
$(call binary_rules,$1,.msan,msan,msan-harness,$2,-fsanitize=fuzzer)
$(call binary_rules,$1,.afl,afl,afl-harness,fuzz/engines/afl_orphans.c,$(AFL_LINK))
$(call binary_rules,$1,.cmplog,cmplog,plain,fuzz/engines/afl_orphans.c,$(AFL_LINK))
$(call binary_rules,$1,.coverage,coverage,plain,,-fsanitize=fuzzer)
$(call binary_rules,$1,.replay,asan,asan,fuzz/engines/replay.c)
$(call binary_rules,$1,.oss,$($1.oss_flavor),oss-harness,$2,$$(OSS_LINK),oss-link)

.PHONY: $(addprefix fuzz-build-$1-,$(FUZZ_ENGINES) coverage oss)
$(addprefix fuzz-build-$1-,$(FUZZ_ENGINES) coverage oss): $(FUZZ)/data/$1/max_len
	@:
$(addprefix fuzz-build-$1-,$(FUZZ_ENGINES)): $(FUZZ)/bin/$1
fuzz-build-$1-msan: $(FUZZ)/bin/$1.msan
fuzz-build-$1-afl: $(FUZZ)/bin/$1.afl $(FUZZ)/bin/$1.cmplog $(if $2,$(FUZZ)/data/$1/mutator.so)
fuzz-build-$1-coverage: $(FUZZ)/bin/$1.coverage
fuzz-build-$1-oss: $(FUZZ)/bin/$1.oss

$(FUZZ)/data/$1/max_len: $(patsubst %,%.done,$(filter $(BUILD)/%,$($1.seeds))) FORCE
	$(Q)fuzz/engines/describe $$(@D) $($1.max_len) '$($1.dictionary)' \
		'$($1.seeds) $(wildcard corpus/$($1.corpus))' '$($1.tested)' $($1.corpus) $($1.keeps)
$(FUZZ)/data/$1/mutator.so: $(FUZZ)/mutator.so $(FUZZ)/data/$1/max_len
	$(Q)ln -sfr $$< $$@

$(if $($1.includes),$(foreach source,$($1.source) $($1.harness),
$(BUILD)/%/$(source:.c=.o): INCLUDES += $$($1.includes)))
$(foreach flavor,$(FUZZ_HARNESS_FLAVORS),$(call objects,$(flavor),$($1.source) $($1.harness))): \
	$($1.headers)
TEST_PACKAGES += $(if $($1.lacks),,$($1.packages))
LINT_INCLUDES += $($1.includes)
LINT_NEEDS += $($1.headers)
endef

# The ASan of AFL++'s clang 14 cannot start a position-independent program under wide ASLR.
AFL_LINK := -fsanitize=fuzzer -no-pie
# The machine that runs an exported target has no libraries but those in its folder.
OSS_LINK = $(LIB_FUZZING_ENGINE) -Xlinker --disable-new-dtags -Xlinker -rpath='$$ORIGIN/lib'

# $(call fuzz_target,NAME) makes the rules for a declared target.
fuzz_target = $(eval $(call target_defaults,$1))$(eval \
	$(call target_rules,$1,$(if $(filter yes,$($1.mutator)),$(MUTATOR_LIBFUZZER))))

# $(call fuzz_variant,TARGET,small or 32) declares TARGET_small or TARGET_32: the same harness and
# corpus, with the parser built that way. Only libFuzzer runs it, and coverage counts the base.
define variant_declaration
FUZZ_TARGETS += $1_$2
$1_$2.source := fuzz/targets/$1.c
$1_$2.harness := $($1.harness)
$1_$2.corpus := $1
$1_$2.flavor := libfuzzer-$2
$1_$2.lacks := afl msan
ifeq ($2,small)
$1_$2.oss_flavor := oss-small
else
$1_$2.harness_flavor := libfuzzer-32-harness
$1_$2.packages := libc6-dev-i386 lib32stdc++-GCC-dev
$1_$2.lacks += oss
endif
endef
fuzz_variant = $(eval $(call variant_declaration,$1,$2))
