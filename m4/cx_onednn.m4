# CX_ONEDNN sets ONEDNN_CFLAGS and ONEDNN_LIBS. oneDNN has no pkg-config file.
AC_DEFUN([CX_ONEDNN], [
AC_ARG_WITH([onednn], [AS_HELP_STRING([--with-onednn=PREFIX],
  [use the oneDNN under PREFIX; --without-onednn builds no CPU back end])], [], [with_onednn=yes])
cx_onednn="no"
ONEDNN_CFLAGS="$OPENMP_CFLAGS"
ONEDNN_LIBS="-ldnnl"
AS_CASE([$with_onednn], [yes|no], [], [
  ONEDNN_CFLAGS="$ONEDNN_CFLAGS -isystem $with_onednn/include"
  ONEDNN_LIBS="-L$with_onednn/lib -Wl,-rpath,$with_onednn/lib $ONEDNN_LIBS"])

AS_IF([test "$with_onednn" != no], [
  cx_saved_CFLAGS=$CFLAGS cx_saved_LIBS=$LIBS
  CFLAGS="$CFLAGS $ONEDNN_CFLAGS" LIBS="$ONEDNN_LIBS $LIBS"
  AC_MSG_CHECKING([for oneDNN 2.2 or later, built for OpenMP])
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <dnnl.h>
#include <omp.h>
#if DNNL_VERSION_MAJOR * 100 + DNNL_VERSION_MINOR < 202 || DNNL_CPU_RUNTIME != DNNL_RUNTIME_OMP
#error unsuitable
#endif]], [[return dnnl_version()->major + omp_get_max_threads();]])],
    [cx_found=yes], [cx_found=no])
  AC_MSG_RESULT([$cx_found])
  AS_IF([test "$cx_found" = yes], [
    AC_COMPUTE_INT([cx_major], [DNNL_VERSION_MAJOR], [#include <dnnl.h>])
    AC_COMPUTE_INT([cx_minor], [DNNL_VERSION_MINOR], [#include <dnnl.h>])
    cx_onednn="yes, oneDNN $cx_major.$cx_minor"],
    [CX_MISSING([oneDNN with OpenMP], [libdnnl-dev; or give --with-onednn=PREFIX])])
  CFLAGS=$cx_saved_CFLAGS LIBS=$cx_saved_LIBS])

AC_SUBST([ONEDNN_CFLAGS])
AC_SUBST([ONEDNN_LIBS])
AM_CONDITIONAL([HAVE_ONEDNN], [test "$cx_onednn" != no])
])
