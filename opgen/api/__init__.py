"""The Python API: what the commands do, as typed functions. Nothing else in opgen is public.

A function raises `OpgenError` wherever its command would print an error. `__init__.pyi` lists the
public names, each of which is imported when it is first used.
"""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
