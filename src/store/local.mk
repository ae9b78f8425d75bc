src_libsupervisor_a_SOURCES += \
	src/store/claim.c src/store/claim.h src/store/connection.c src/store/connection.h \
	src/store/directory.c src/store/directory.h src/store/merge.c src/store/merge.h \
	src/store/migrate.c src/store/migrate.h src/store/migrate_sentences.c \
	src/store/migrate_sentences.h src/store/read.c src/store/schema.c src/store/schema.h \
	src/store/snapshot.c src/store/snapshot.h src/store/store.h src/store/table.c src/store/table.h \
	src/store/write.c
