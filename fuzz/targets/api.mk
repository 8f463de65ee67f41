api.guiding := $(wildcard fuzz/cpu/*.c)
api.keeps := counts
