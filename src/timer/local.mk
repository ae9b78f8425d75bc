src_libcommon_a_SOURCES += \
	src/timer/event.c src/timer/gated.c src/timer/graph.c src/timer/host.c src/timer/kernel.c \
	src/timer/marks.c src/timer/marks.h src/timer/profiler.c src/timer/timer.c src/timer/timer.h \
	src/timer/trace.c src/timer/trace.h
