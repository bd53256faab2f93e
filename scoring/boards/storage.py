"""Boards and assignments as bytes. Nothing here is pickled."""

import io
import json
import zlib

import numpy as np

from scoring.boards.formats.source import BoardSource
from scoring.boards.problem import Bits, Problem

FORMAT = 1


def dump_source(source: BoardSource) -> bytes:
    words = {name: getattr(source, name) for name in ("format", "names", "labels", "title", "header", "notices")}
    problem, file = source.problem, io.BytesIO()
    np.savez(
        file,
        sizes=np.array([FORMAT, problem.variables]),
        literals=problem.literals.astype(np.int32),
        widths=problem.widths.astype(np.int32),
        weights=problem.weights,
        lines=np.diff(source.lines, prepend=0).astype(np.int32),
        layout=np.zeros(0) if source.layout is None else source.layout,
        words=np.frombuffer(json.dumps(words).encode(), np.uint8),
    )
    return zlib.compress(file.getvalue(), 1)


def load_source(dump: bytes) -> BoardSource:
    with np.load(io.BytesIO(zlib.decompress(dump))) as arrays:
        starts = np.concatenate(([0], np.cumsum(arrays["widths"], dtype=np.int64)))
        problem = Problem(int(arrays["sizes"][1]), arrays["literals"].astype(np.int64), starts, arrays["weights"])
        return BoardSource(
            problem=problem,
            lines=np.cumsum(arrays["lines"], dtype=np.int64),
            layout=arrays["layout"] if arrays["layout"].size else None,
            **json.loads(arrays["words"].tobytes()),
        )


def packed(values: Bits) -> bytes:
    return np.packbits(values).tobytes()


def unpacked(dump: bytes | memoryview, variables: int) -> Bits:
    return np.unpackbits(np.frombuffer(dump, np.uint8), count=variables).astype(bool)
