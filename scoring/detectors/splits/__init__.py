"""What Daikon's splitters find: facts that hold in one case, such as `mode == 1 ==> y == 2*x`."""

from scoring.detectors.splits.cases import detect

__all__ = ["detect"]
