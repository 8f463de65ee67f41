diff.tested := fuzz/diff/baseline.c fuzz/diff/protocol.c
diff.max_len := 256
