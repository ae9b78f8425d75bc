CONFORMANCE_TESTS = tests/conformance/cudnn.sh tests/conformance/onednn.sh \
	tests/conformance/torch.sh tests/conformance/torch_gpu.sh
EXTRA_DIST += $(CONFORMANCE_TESTS) tests/conformance/spy.py tests/conformance/suite.sh

check_PROGRAMS += tests/converse
tests_converse_SOURCES = tests/conformance/converse.c
tests_converse_LDADD = $(SUPERVISOR_LIBS)

if HAVE_ONEDNN
check_PROGRAMS += tests/spied_onednn
endif
tests_spied_onednn_SOURCES = tests/conformance/spy.c $(convexp_worker_onednn_SOURCES)
tests_spied_onednn_CFLAGS = $(convexp_worker_onednn_CFLAGS)
tests_spied_onednn_LDFLAGS = -Wl,--wrap=worker_serve
tests_spied_onednn_LDADD = $(convexp_worker_onednn_LDADD)

if HAVE_CUDNN
check_PROGRAMS += tests/spied_cudnn
endif
tests_spied_cudnn_SOURCES = tests/conformance/spy.c $(convexp_worker_cudnn_SOURCES)
tests_spied_cudnn_CFLAGS = $(AM_CFLAGS) -DBACKEND_LIBRARY='"../convexp-cudnn.so"'
# This worker links every object, the real clock's too. The spy's comes first, and so is the one used.
tests_spied_cudnn_LDFLAGS = $(convexp_worker_cudnn_LDFLAGS) -Wl,--wrap=worker_serve \
	-Wl,--allow-multiple-definition
tests_spied_cudnn_DEPENDENCIES = $(convexp_worker_cudnn_DEPENDENCIES)
tests_spied_cudnn_LDADD = $(convexp_worker_cudnn_LDADD)
