"""How much input the engine takes. The service overwrites these once, from its settings, as it starts."""

from dataclasses import dataclass


@dataclass
class Limits:
    assertion_bytes: int = 64 * 1024
    assertion_depth: int = 3_000
    source_bytes: int = 256 * 1024
    table_rows: int = 1_000_000
    table_columns: int = 200
    number_bits: int = 4_096
    waiting_per_player: int = 10
    revealed_rows: int = 10
    judge_seconds: int = 60
    detector_seconds: int = 10
    solver_megabytes: int = 400
    board_clauses: int = 2_000_000
    board_seconds: int = 30


LIMITS = Limits()
