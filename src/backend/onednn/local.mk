if HAVE_ONEDNN
pkglibexec_PROGRAMS += convexp-worker-onednn
endif
convexp_worker_onednn_CFLAGS = $(AM_CFLAGS) $(ONEDNN_CFLAGS)
convexp_worker_onednn_LDADD = $(WORKER_LIBS) $(ONEDNN_LIBS)
convexp_worker_onednn_SOURCES = \
	src/backend/onednn/backend.h \
	src/backend/onednn/choose.c src/backend/onednn/choose.h src/backend/onednn/compat.c \
	src/backend/onednn/compat.h src/backend/onednn/main.c src/backend/onednn/program.c \
	src/backend/onednn/program.h src/backend/onednn/steps.c \
	src/backend/onednn/team.c src/backend/onednn/team.h \
	src/backend/onednn/transfer.c
