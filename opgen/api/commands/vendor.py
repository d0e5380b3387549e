"""`opgen vendor`."""

from pathlib import Path
from typing import Unpack

from opgen.api.options import GenerateOptions, VendorOptions
from opgen.flags import completed
from opgen.progress import Progress, silent
from opgen.vendor import vendoring

VendorResult = vendoring.Outcome


def vendor(
    folder: str | Path,
    order: GenerateOptions | None = None,
    *,
    progress: Progress = silent,
    **options: Unpack[VendorOptions],
) -> VendorResult:
    """Add or replace the output `order`, if one is given, and regenerate everything in `folder`.

    With `check`, nothing is written. Raises CheckError rather than overwrite a user's file.
    """
    options = completed(VendorOptions, options)
    return vendoring.vendor(Path(folder), order, progress=progress, **options)
