# `make bench BENCHMARKS=accuracy` runs one. Nothing else should be running.
BENCHMARKS = accuracy shipped

EXTRA_PROGRAMS = bench/bare_loop bench/empty_sample
CLEANFILES += $(EXTRA_PROGRAMS)
EXTRA_DIST += bench/common.sh bench/accuracy.sh bench/shipped.sh

bench_bare_loop_SOURCES = bench/bare_loop.c bench/layer.c bench/layer.h src/backend/onednn/compat.c
bench_bare_loop_CFLAGS = $(AM_CFLAGS) $(ONEDNN_CFLAGS)
bench_bare_loop_LDADD = src/libcommon.a $(ONEDNN_LIBS) -lm
bench_empty_sample_LDADD = $(WORKER_LIBS) $(SUPERVISOR_LIBS)

.PHONY: bench bench-programs
bench-programs: all $(EXTRA_PROGRAMS)
bench: bench-programs
	@for name in $(BENCHMARKS); do $(abs_srcdir)/bench/$$name.sh || exit; done
