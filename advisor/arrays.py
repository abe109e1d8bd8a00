"""Type aliases for the numpy arrays used throughout the package."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Records = NDArray[np.void]
Record = Any  # one element of a structured array
