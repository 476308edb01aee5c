AC_PREREQ([2.71])
AC_INIT([Gesso], [0.2.0], [], [gesso])
AC_CONFIG_SRCDIR([include/gesso/gesso.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_LN_S
AC_PROG_AWK
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_PROG_AR
LT_INIT([disable-static dlopen])

dnl A later GLib then warns of no function that Debian 12's still needs.
AC_DEFINE([GLIB_VERSION_MIN_REQUIRED], [GLIB_VERSION_2_74])
PKG_CHECK_MODULES([CLI], [glib-2.0 >= 2.74 jansson])
PKG_CHECK_MODULES([DEPS], [glib-2.0 >= 2.74 jansson yaml-0.1 epoxy lcms2 OpenColorIO >= 2.1 OpenEXR >= 3.1
                           spng libdeflate zlib libjpeg libwebp libwebpmux libwebpdemux libtiff-4 >= 4.5
                           freetype2])
PKG_CHECK_MODULES([IMPORT], [glib-2.0 jansson zlib assimp >= 5.2])
PKG_CHECK_MODULES([STB], [stb])
PKG_CHECK_MODULES([IMGUI], [imgui])
PKG_CHECK_MODULES([WINDOW], [glfw3 >= 3.3 x11])
dnl Debian 13's draco.pc gives a relative -L, which libtool refuses.
AC_CHECK_LIB([draco], [main], [DEPS_LIBS="$DEPS_LIBS -ldraco"], [AC_MSG_ERROR([Draco is missing: install libdraco-dev])])
AC_CHECK_LIB([meshoptimizer], [meshopt_decodeVertexBuffer], [DEPS_LIBS="$DEPS_LIBS -lmeshoptimizer"],
             [AC_MSG_ERROR([meshoptimizer is missing: install libmeshoptimizer-dev])])
AC_CHECK_LIB([murmurhash], [lmmh_x86_32], [DEPS_LIBS="$DEPS_LIBS -lmurmurhash"],
             [AC_MSG_ERROR([libmurmurhash is missing: install libmurmurhash-dev])])
AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([xxHash is missing: install libxxhash-dev])])
AC_CHECK_LIB([embree4], [rtcNewDevice], [embree_major=4],
             [AC_CHECK_LIB([embree3], [rtcNewDevice], [embree_major=3],
                           [AC_MSG_ERROR([Embree 3 or 4 is missing: install libembree-dev])])])
AC_DEFINE_UNQUOTED([EMBREE_MAJOR], [$embree_major])
AC_SUBST([EMBREE_LIBS], [-lembree$embree_major])
PKG_CHECK_MODULES([CUNIT], [cunit], [], [AC_MSG_WARN([make check needs libcunit1-dev])])

dnl Debian 12's shared shaderc does not load: it lacks the symbols of glslang.
AC_ARG_WITH([vulkan], [AS_HELP_STRING([--without-vulkan], [leave out the Vulkan back end, even if it can be built])])
AS_IF([test "$with_vulkan" != no],
      [PKG_CHECK_MODULES([VULKAN], [glib-2.0 vulkan shaderc_combined spirv glslang SPIRV-Tools], [with_vulkan=yes],
                         [AS_IF([test "$with_vulkan" = yes], [AC_MSG_ERROR([$VULKAN_PKG_ERRORS])])])])
AM_CONDITIONAL([VULKAN], [test "$with_vulkan" = yes])

AC_ARG_WITH([python], [AS_HELP_STRING([--without-python], [leave out the plugin that runs engines written in Python])])
AS_IF([test "$with_python" != no],
      [PKG_CHECK_MODULES([PYTHON], [glib-2.0 python3-embed >= 3.11], [with_python=yes],
                         [AS_IF([test "$with_python" = yes], [AC_MSG_ERROR([$PYTHON_PKG_ERRORS])])])
       PKG_CHECK_VAR([PYTHON_PREFIX], [python3-embed], [exec_prefix])
       AC_DEFINE_UNQUOTED([PYTHON_PREFIX], ["$PYTHON_PREFIX"])])
AM_CONDITIONAL([PYTHON], [test "$with_python" = yes])

dnl Open Image Denoise has no pkg-config file. Without a prefix, it is looked for where scripts/build puts it, and then
dnl in the usual places. Its library is not tried by linking, because it is only ever loaded with the system's TBB.
AC_ARG_WITH([oidn], [AS_HELP_STRING([--with-oidn=PREFIX], [denoise with the Open Image Denoise 2 in PREFIX])])
AC_MSG_CHECKING([for Open Image Denoise 2])
AS_CASE([$with_oidn], [no], [set --], [yes | ""], [set -- "$PWD/oidn" /usr/local /usr], [set -- "$with_oidn"])
for oidn_prefix; do
    for folder in lib lib64 "lib/`$CC -print-multiarch 2>/dev/null`"; do
        AS_IF([test -z "$OIDN_LIBDIR" && test -e "$oidn_prefix/$folder/libOpenImageDenoise.so.2" &&
               test -e "$oidn_prefix/include/OpenImageDenoise/oidn.h"],
              [OIDN_LIBDIR=`cd "$oidn_prefix/$folder" && pwd`
               OIDN_CFLAGS="-idirafter `cd "$oidn_prefix/include" && pwd`"])
    done
done
AC_MSG_RESULT([${OIDN_LIBDIR:-no}])
AS_IF([test -z "$OIDN_LIBDIR" && test "${with_oidn:-no}" != no],
      [AC_MSG_ERROR([Open Image Denoise 2 is missing: give --with-oidn the folder that holds its include and lib])])
AC_SUBST([OIDN_LIBDIR])
AC_SUBST([OIDN_CFLAGS])
AM_CONDITIONAL([OIDN], [test -n "$OIDN_LIBDIR"])

dnl OpenUSD has no pkg-config file either. A build of it with Python needs that Python's headers and library too.
AC_ARG_WITH([usd], [AS_HELP_STRING([--with-usd=PREFIX], [read USD, and build the Hydra delegate, with the OpenUSD in PREFIX])])
AC_MSG_CHECKING([for OpenUSD 25.11 or later])
AS_CASE([$with_usd], [no], [set --], [yes | ""], [set -- "$PWD/openusd" /usr/local], [set -- "$with_usd"])
for usd_prefix; do
    usd_version=`sed -n 's/^#define PXR_VERSION //p' "$usd_prefix/include/pxr/pxr.h" 2>/dev/null`
    AS_IF([test -z "$USD_PREFIX" && test "${usd_version:-0}" -ge 2511], [USD_PREFIX=`cd "$usd_prefix" && pwd`])
done
AC_MSG_RESULT([${USD_PREFIX:-no}])
AS_IF([test -z "$USD_PREFIX" && test "${with_usd:-no}" != no],
      [AC_MSG_ERROR([OpenUSD 25.11 or later is missing: give --with-usd the folder that holds its include and lib])])
USD_CPPFLAGS="-isystem $USD_PREFIX/include"
for folder in "$USD_PREFIX"/include/python3.*; do
    AS_IF([test -n "$USD_PREFIX" && test -d "$folder"],
          [USD_CPPFLAGS="$USD_CPPFLAGS -isystem $folder"
           USD_PYTHON_LIBRARY="-l${folder##*/}"])
done
AS_IF([test -n "$USD_PREFIX" && test -e "$USD_PREFIX/lib/libusd_python.so"], [USD_BINDINGS_LIBRARY=-lusd_python])
AC_SUBST([USD_PREFIX])
AC_SUBST([USD_CPPFLAGS])
AC_SUBST([USD_PYTHON_LIBRARY])
AC_SUBST([USD_BINDINGS_LIBRARY])
AM_CONDITIONAL([USD], [test -n "$USD_PREFIX"])
PKG_CHECK_MODULES([GLIB], [glib-2.0])

dnl Our warnings are not for other people's headers.
DEPS_CFLAGS=`echo " $DEPS_CFLAGS" | sed 's/ -I/ -isystem /g'`
IMGUI_CFLAGS=`echo " $IMGUI_CFLAGS" | sed 's/ -I/ -isystem /g'`
PYTHON_CFLAGS=`echo " $PYTHON_CFLAGS" | sed 's/ -I/ -isystem /g'`

AC_ARG_WITH([font], [AS_HELP_STRING([--with-font=FILE], [the font of overlays, in place of DejaVu Sans Mono])], [],
            [with_font=/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf])
AC_DEFINE_UNQUOTED([GESSO_FONT], ["$with_font"])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make the compiler's warnings errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wformat=2 -Wvla -Wundef -Wno-missing-field-initializers -Wno-psabi"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

dnl At -O2, GCC vectorises only the loops that need no remainder. Clang lacks the option, and the need.
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([], [[return __clang__;]])], [], [AC_SUBST([VECTORIZE], [-fvect-cost-model=dynamic])])

dnl On x86, GCC clears and copies structs with an instruction that takes longer to start than the C library does to finish.
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([], [[
#if defined(__clang__) || !defined(__x86_64__)
#error
#endif]])], [AC_SUBST([COPYING], [-mstringop-strategy=libcall])])

dnl Only the clones of VECTORIZED_WITH_FMA may fuse a multiplication and an addition. So no other code may be able to.
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([], [[
#if !defined(__x86_64__) || defined(__FMA__)
#error
#endif]])], [AC_SUBST([CONTRACTION], [-ffp-contract=fast])], [AC_SUBST([CONTRACTION], [-ffp-contract=off])])

AC_CONFIG_FILES([Makefile gesso.pc])
AC_OUTPUT
