api.guiding := fuzz/cpu/probe.c
api.keeps := counts
