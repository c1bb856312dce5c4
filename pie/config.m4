dnl Lets phpize and PIE drive the Rust build. It lives here because phpize overwrites the Makefile beside it.

PHP_ARG_ENABLE([zvalscope], [whether to enable zvalscope], [AS_HELP_STRING([--enable-zvalscope], [Enable zvalscope])], [yes])

if test "$PHP_ZVALSCOPE" != "no"; then
  AC_PATH_PROG([CARGO], [cargo], [no])
  if test "$CARGO" = "no"; then
    AC_MSG_ERROR([zvalscope is built with Rust, and cargo is not on PATH. Install it with rustup.])
  fi

  PHP_MODULES="$PHP_MODULES modules/zvalscope.so"
  PHP_SUBST([PHP_CONFIG])
  PHP_ADD_BUILD_DIR([modules])
  PHP_ADD_MAKEFILE_FRAGMENT([$abs_srcdir/Makefile.frag], [$abs_srcdir], [$abs_builddir])
fi
