"""The C and C++ rules with Weft's flags. `cxx = True` is for C++ sources."""

load("//bazel:kernels.bzl", "weft_kernels")

_COPTS = ["-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror"]

def _with_lto(flags):
    return select({"//bazel:no_lto": [], "//conditions:default": flags})

# The path of one task crosses several folders, so the library is optimized as a whole when linked.
# Its objects hold machine code too, which lets the many tests link quickly.
_LAYER_COPTS = [
    "-fvisibility=hidden",
    "-fno-semantic-interposition",
    "-fno-plt",
] + _with_lto(["-flto", "-ffat-lto-objects"])

# The library refers to jemalloc only weakly, which does not count as needing it. The sanitizers
# bring their own allocator.
_JEMALLOC = select({
    "//bazel:asan": [],
    "//bazel:tsan": [],
    "//conditions:default": ["-Wl,--push-state,--no-as-needed,-ljemalloc,--pop-state"],
})

def _target(rule, cxx = False, copts = [], linkopts = [], linkstatic = True, **attrs):
    rule(
        copts = ["-std=c++23" if cxx else "-std=c23"] + _COPTS + copts,
        linkopts = linkopts + ["-pthread"] + (["-lstdc++"] if cxx else []),
        linkstatic = linkstatic,
        **attrs
    )

def weft_library(name, **attrs):
    """A cc_library."""
    _target(native.cc_library, name = name, **attrs)

def weft_checked_kernels(name, src, hdrs = [], **attrs):
    """An image. Its file is also compiled as it stands, for the warnings and for clang-tidy."""
    weft_kernels(name = name, src = src, hdrs = hdrs, **attrs)
    weft_library(name = name + "_checked", srcs = [src] + hdrs, deps = ["//include/weft"])

def weft_layer(name, users, srcs = None, hdrs = None, copts = [], **attrs):
    """One folder of libweft, by default with all its files.

    Args:
      name: the target's name.
      users: the packages that may use it, besides the tests.
      srcs: as for cc_library.
      hdrs: as for cc_library.
      copts: as for cc_library.
      **attrs: as for cc_library.
    """
    weft_library(
        name = name,
        srcs = native.glob(["*.c"]) if srcs == None else srcs,
        hdrs = native.glob(["*.h"]) if hdrs == None else hdrs,
        copts = _LAYER_COPTS + copts,
        visibility = [user + ":__pkg__" for user in users] + ["//tests:__subpackages__"],
        alwayslink = True,  # nothing inside libweft.so calls most of what it exports
        **attrs
    )

def weft_binary(name, linkopts = [], linkshared = False, **attrs):
    """A cc_binary. An executable uses jemalloc; a shared library must not."""
    _target(
        native.cc_binary,
        name = name,
        linkopts = ([] if linkshared else _JEMALLOC) + _with_lto(["-flto=auto"]) + linkopts,
        linkshared = linkshared,
        **attrs
    )

def weft_test(name, deps = [], env = {}, linkopts = [], tags = [], **attrs):
    """A Criterion test. The tag `opencl` sets it up for drivers; `no_tsan` keeps TSan away."""
    opencl = "opencl" in tags
    defaults = {
        # Criterion overlooks a leak unless it aborts. PoCL's compiler leaks.
        "ASAN_OPTIONS": "abort_on_error=1:allocator_may_return_null=1:detect_leaks=%d" % (0 if opencl else 1),
        "TSAN_OPTIONS": "halt_on_error=1:allocator_may_return_null=1",
        "UBSAN_OPTIONS": "abort_on_error=1:print_stacktrace=1",
        # Intel's driver loads libraries with RTLD_DEEPBIND, on which the sanitizers abort.
        "NEOReadDebugKeys": "1",
        "DisableDeepBind": "1",
    }
    if opencl:
        defaults["POCL_DEVICES"] = "pthread pthread"

        # NVIDIA's driver opens one process's context at a time, so a test per core would time out.
        defaults["CRITERION_JOBS"] = "2"

    # Criterion's own runner crashes under TSan.
    runner = select({
        "//bazel:tsan": ["//tests/support:runner"],
        "//conditions:default": ["@system//:criterion"],
    })

    for_drivers = select({
        "//bazel:asan": ["//tests/support:shallow_dlopen"] if opencl else [],
        "//conditions:default": [],
    })

    # Nothing refers to the sections in which Criterion finds its tests, and with none it succeeds.
    keep_tests = ["-Wl,--no-gc-sections"]
    _target(
        native.cc_test,
        name = name,
        deps = deps + runner + for_drivers,
        env = dict(defaults, **env),
        linkopts = _JEMALLOC + _with_lto(["-fno-lto"]) + keep_tests + linkopts,
        tags = tags,
        **attrs
    )
