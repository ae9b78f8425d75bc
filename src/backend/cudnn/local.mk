EXTRA_DIST += src/backend/cudnn/kernels.cu

if HAVE_CUDNN
noinst_LIBRARIES += src/libcudnn_backend.a
pkglibexec_PROGRAMS += convexp-worker-cudnn
endif

CUDNN_BACKEND_LIBS = src/libcudnn_backend.a $(WORKER_LIBS) $(CUDA_LIBS) -ldl

src_libcudnn_backend_a_CFLAGS = $(AM_CFLAGS) $(CUDA_CFLAGS)
nodist_src_libcudnn_backend_a_SOURCES = src/kernels_image.c
src_libcudnn_backend_a_SOURCES = \
	src/backend/cudnn/backend.c src/backend/cudnn/backend.h \
	src/backend/cudnn/choose.c src/backend/cudnn/choose.h \
	src/backend/cudnn/descriptors.c src/backend/cudnn/descriptors.h \
	src/backend/cudnn/device.c src/backend/cudnn/device.h src/backend/cudnn/elements.h \
	src/backend/cudnn/engine.c src/backend/cudnn/engine.h \
	src/backend/cudnn/graph.c src/backend/cudnn/graph.h \
	src/backend/cudnn/program.c src/backend/cudnn/program.h \
	src/backend/cudnn/status.c src/backend/cudnn/status.h \
	src/backend/cudnn/timers.c src/backend/cudnn/timers.h

convexp_worker_cudnn_SOURCES = src/backend/cudnn/main.c
convexp_worker_cudnn_CFLAGS = $(AM_CFLAGS) $(CUDA_CFLAGS)
convexp_worker_cudnn_LDADD = $(CUDNN_BACKEND_LIBS)

# Machine code for every major architecture, since a driver refuses PTX that is newer than itself.
src/kernels_image.c: src/backend/cudnn/kernels.cu src/backend/cudnn/elements.h \
		src/worker/generate.h src/util/half.h
	$(AM_V_GEN)$(MKDIR_P) src && \
	$(CUDA_BIN)/nvcc -fatbin -arch=all-major -I$(srcdir)/src -o src/kernels.fatbin \
	  $(srcdir)/src/backend/cudnn/kernels.cu && \
	$(CUDA_BIN)/bin2c --const --type longlong --name kernels_image src/kernels.fatbin >$@.tmp && \
	mv $@.tmp $@

CLEANFILES += src/kernels_image.c src/kernels.fatbin
