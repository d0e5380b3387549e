"""Builds the search's native core, and puts the formula library inside the package."""

import runpy

from setuptools import Extension, find_namespace_packages, setup

core = runpy.run_path("opgen/search/walk/sources.py")

setup(
    packages=[
        *find_namespace_packages(include=["opgen", "opgen.*"], exclude=["*.__pycache__"]),
        "opgen.formulas",
        *(f"opgen.formulas.{folder}" for folder in find_namespace_packages("formulas")),
    ],
    package_dir={"opgen.formulas": "formulas"},
    package_data={
        "": ["*.c", "*.h", "*.j2", "*.lark", "*.low", "*.op", "*.pyi", "*.toml", "py.typed"]
    },
    ext_modules=[
        Extension(
            f"opgen.search.walk.{core['library_name']()}",
            [path.as_posix() for path in core["SOURCES"]],
            extra_compile_args=core["FLAGS"],
            # Without a compiler the rest still installs, and the search says what it lacks.
            optional=True,
        )
    ],
)
