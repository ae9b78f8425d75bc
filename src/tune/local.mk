src_libsupervisor_a_SOURCES += \
	src/tune/candidates.c src/tune/candidates.h src/tune/choice.c src/tune/choice.h src/tune/trial.c \
	src/tune/trial.h src/tune/tune.c src/tune/tune.h
