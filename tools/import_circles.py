"""Fails if any files of a package import in a circle, deferred and typing-only imports included.

Usage: python tools/import_circles.py PACKAGE
"""

import sys
from graphlib import CycleError, TopologicalSorter

import grimp

sys.path.insert(0, ".")
graph = grimp.build_graph(sys.argv[1], cache_dir=None)
imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
try:
    TopologicalSorter(imports).prepare()
except CycleError as circle:
    print("a circle of imports:", " -> ".join(reversed(circle.args[1])))
    sys.exit(1)
