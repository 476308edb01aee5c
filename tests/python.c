/* The Python package, whose own tests are in python/tests, and engines in Python. */
#include "tests/support/kit.h"
#include "tests/support/pictures.h"

#include <string.h>

#ifndef PYTHON_PREFIX
#define PYTHON_PREFIX ""
#endif
#define PYTHON "GESSO_LIBRARY='" BUILD_FOLDER "/.libs/libgesso.so' " PYTHON_PREFIX "/bin/python3 -B"

TEST(the_python_package_passes_its_tests)
{
    need_python();
    RUN("PYTHONPATH='%s' " PYTHON " -m pytest -q -p no:cacheprovider --basetemp=pytest '%s'", source_path("python"),
        source_path("python/tests"));
}

TEST(pip_installs_a_package_that_runs_the_example)
{
    need_python();
    if (shell(PYTHON " -c 'import setuptools, wheel, pip'").status != 0)
        skip("pip is not installed");
    RUN("cp -rL '%s' source && chmod -R u+w source && " PYTHON
        " -m pip install --no-index --no-deps --no-build-isolation --target site ./source",
        source_path("python"));
    CHECK(exists("site/gesso/py.typed"));
    CHECK_HAS(RUN("PYTHONPATH=site " PYTHON " '%s' '%s' 1", source_path("examples/orbit.py"),
                  source_path("examples/still_life.glb")),
              "knot covers");
}

TEST(the_python_toon_draws_what_the_one_in_c_does)
{
    need_python();
    build_example("toon");
    RUN("for e in toon python_toon; do gesso render '%s' -e $e -s 'render.size=[96, 64]' -o $e.exr; done",
        source_path("examples/still_life.glb"));
    CHECK_NEAR(difference(stored("toon.exr"), stored("python_toon.exr")), 0, 0);
}

TEST(a_new_python_engine_passes_its_check_and_an_exception_comes_with_its_traceback)
{
    need_python();
    CHECK(!strstr(RUN("gesso plugin new --python look && make -C look check"), "FAILED"));
    replace_in("look/look.py", "frame.draw_background()", "1 / 0");
    outcome result = shell("make -C look preview");
    CHECK_HAS(result.errors, "engine 'look': Traceback");
    CHECK_HAS(result.errors, "look.py\", line 10, in view_realtime");
    CHECK_HAS(result.errors, "ZeroDivisionError");
    replace_in("look/look.py", "1 / 0", "1 /");
    CHECK_HAS(shell("GESSO_PLUGIN_PATH=look gesso engines look").output, "SyntaxError");
}
