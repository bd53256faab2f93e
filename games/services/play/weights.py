"""What an impostor is worth when a detector also rules it out."""

from collections.abc import Mapping

from django.db import transaction

from games.models import Weight
from games.services.errors import Conflict
from scoring.detectors.registry import LARGEST_WEIGHT, default_weights


def current() -> dict[str, int]:
    chosen = dict(Weight.objects.values_list("detector", "weight"))
    return {name: chosen.get(name, default) for name, default in default_weights().items()}


def with_changes(changes: Mapping[str, int]) -> dict[str, int]:
    weights = current()
    for name, weight in changes.items():
        if name not in weights:
            raise Conflict(f'There is no detector "{name}". Weights are for: {", ".join(weights)}.')
        if not 0 <= weight <= LARGEST_WEIGHT:
            raise Conflict(f"The weight of {name} is {weight}. It must be from 0 to {LARGEST_WEIGHT}.")
    return weights | dict(changes)


@transaction.atomic
def save(weights: Mapping[str, int]) -> None:
    """New levels get these at once, and others when they are rescored."""
    for name, weight in weights.items():
        Weight.objects.update_or_create(detector=name, defaults={"weight": weight})
