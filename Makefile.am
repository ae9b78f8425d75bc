ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr

AM_CPPFLAGS = -D_GNU_SOURCE -include config.h -I$(srcdir)/src -DPKGLIBEXECDIR='"$(pkglibexecdir)"' \
	$(GSL_CFLAGS) $(SQLITE_CFLAGS) $(JANSSON_CFLAGS) $(HWLOC_CFLAGS)
# The last two let the data generator's loops be vectorised.
AM_CFLAGS = -std=c11 $(WARNING_CFLAGS) -fno-math-errno -ftree-vectorize

pkglibexec_PROGRAMS =
noinst_PROGRAMS =
EXTRA_DIST = LICENSE
CLEANFILES =

include src/local.mk
