# CX_MISSING(NAME, PACKAGE) notes a missing library, so that one error can name them all.
AC_DEFUN([CX_MISSING], [cx_missing="$cx_missing
  $1 (package $2)"])

# CX_REQUIRE(VARIABLE, PKG-CONFIG MODULE, NAME, PACKAGE)
AC_DEFUN([CX_REQUIRE], [PKG_CHECK_MODULES([$1], [$2], [], [CX_MISSING([$3], [$4])])])
