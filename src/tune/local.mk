src_libsupervisor_a_SOURCES += \
	src/tune/candidates.c src/tune/candidates.h src/tune/stages.c src/tune/stages.h \
	src/tune/tune.c src/tune/tune.h
