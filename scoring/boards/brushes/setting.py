"""The brushes `true` and `false`, which set variables whatever that costs."""

import numpy as np

from scoring.boards.brushes.brush import Brush, Stroke

TRUE = Brush("true", "Sets the variables to 1.", lambda _, values: Stroke(np.ones_like(values)))
FALSE = Brush("false", "Sets the variables to 0.", lambda _, values: Stroke(np.zeros_like(values)))
