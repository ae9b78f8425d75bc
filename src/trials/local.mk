src_libsupervisor_a_SOURCES += \
	src/trials/change.c src/trials/change.h src/trials/remedies.c src/trials/remedies.h \
	src/trials/trial.c src/trials/trial.h
