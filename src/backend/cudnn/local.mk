EXTRA_DIST += src/backend/cudnn/kernels.cu

if HAVE_CUDNN
noinst_LIBRARIES += src/libcudnn_backend.a
pkglibexec_PROGRAMS += convexp-worker-cudnn convexp-cudnn.so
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
	src/backend/cudnn/timers.c

# The back end, as a library whose symbols are resolved when it is loaded: ours by the worker, which
# exports them all, and NVIDIA's by the libraries that the worker has loaded.
convexp_cudnn_so_SOURCES =
convexp_cudnn_so_LDFLAGS = -shared
convexp_cudnn_so_LDADD = $(WHOLE) src/libcudnn_backend.a $(END_WHOLE)
convexp_cudnn_so_DEPENDENCIES = src/libcudnn_backend.a

convexp_worker_cudnn_SOURCES = src/backend/cudnn/main.c src/backend/cudnn/locate.c \
	src/backend/cudnn/locate.h
convexp_worker_cudnn_LDFLAGS = -Wl,--export-dynamic
convexp_worker_cudnn_LDADD = $(WHOLE) src/libworker.a src/libcommon.a $(END_WHOLE) $(WORKER_LIBS)
convexp_worker_cudnn_DEPENDENCIES = src/libworker.a src/libcommon.a

# Machine code for every major architecture, since a driver refuses PTX that is newer than itself.
# For older drivers and devices there is also PTX that declares itself as CUDA 12.0's, for sm_60.
# ptxas then refuses anything in it that came later, so the build shows that the claim is true.
src/kernels_image.c: src/backend/cudnn/kernels.cu src/backend/cudnn/elements.h \
		src/worker/generate.h src/util/half.h
	$(AM_V_GEN)$(MKDIR_P) src && \
	$(CUDA_BIN)/nvcc -fatbin -arch=all-major -I$(srcdir)/src -o src/kernels.fatbin $< && \
	$(CUDA_BIN)/nvcc -ptx -arch=compute_75 -I$(srcdir)/src -o src/kernels.ptx $< && \
	sed -i -e 's/^\.version .*/.version 8.0/' -e 's/^\.target .*/.target sm_60/' src/kernels.ptx && \
	$(CUDA_BIN)/ptxas -arch=sm_75 -o /dev/null src/kernels.ptx && \
	$(CUDA_BIN)/bin2c --const --type longlong --name kernels_image src/kernels.fatbin >$@.tmp && \
	$(CUDA_BIN)/bin2c --const --padd 0 --name kernels_portable src/kernels.ptx >>$@.tmp && \
	mv $@.tmp $@

CLEANFILES += src/kernels_image.c src/kernels.fatbin src/kernels.ptx
