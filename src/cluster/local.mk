src_libsupervisor_a_SOURCES += \
	src/cluster/slurm.c src/cluster/slurm.h
