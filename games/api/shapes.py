"""The engine's JSON, described for the schema. The service passes these values on as they are."""

from typing import Any

from rest_framework import serializers

STATUSES = ["holds", "fails", "unknown"]


class State(serializers.DictField):
    """Values are strings, since JavaScript rounds large integers. One that is missing is empty."""

    child = serializers.CharField(allow_blank=True)


def texts() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField())


def beyond(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(help_text="How many of the points no machine could have earned.", **options)


class RowSerializer(serializers.Serializer):
    run = serializers.IntegerField()
    iteration = serializers.IntegerField()
    values = State()


class InputSerializer(serializers.Serializer):
    name = serializers.CharField()
    value = serializers.CharField()


class BranchSerializer(serializers.Serializer):
    line = serializers.IntegerField()
    taken = serializers.BooleanField()


def values(**options: Any) -> serializers.ListField:
    """Of each part of a measure. One that has none is empty."""
    return serializers.ListField(child=serializers.CharField(allow_blank=True), **options)


class FallSerializer(serializers.Serializer):
    before = values()
    after = values()


class ReadSerializer(serializers.Serializer):
    array = serializers.CharField()
    index = serializers.CharField()
    length = serializers.IntegerField()
    value = serializers.CharField(allow_null=True, help_text="Null where the index is outside the array.")


class CauseSerializer(serializers.Serializer):
    broken = serializers.CharField(help_text="The part of the assertion, or of the goal, that does not hold.")
    instances = InputSerializer(many=True, help_text="The values of its quantified variables that show it.")
    reads = ReadSerializer(many=True, help_text="The elements that it then rests on.")


class PathsSerializer(serializers.Serializer):
    """The paths that lead to one place, or those of them that begin alike."""

    line = serializers.IntegerField(allow_null=True)
    text = serializers.CharField(help_text="The place, or the condition that these paths meet at their latest fork.")
    taken = serializers.BooleanField(allow_null=True, help_text="Whether the test there was true. Null for a place.")
    status = serializers.ChoiceField(STATUSES, help_text="`holds` where all of them are closed.")
    paths = serializers.IntegerField(help_text="How many there are, up to a billion.")
    ways = serializers.ListField(
        child=serializers.DictField(), help_text="How they part, in this same form. Empty where the tree is cut short."
    )


class CounterexampleSerializer(serializers.Serializer):
    """For `false`: state, inputs and iteration. For `unproved`: the rest, a step that breaks the assertion.

    A false measure or divergence also has `after`, which is null where the pass does not come back.
    """

    state = State(required=False)
    inputs = InputSerializer(many=True, required=False)
    iteration = serializers.IntegerField(required=False)
    obligation = serializers.ChoiceField(["entry", "preserved", "goal"], required=False)
    before = State(required=False, allow_null=True)
    before_loop = serializers.IntegerField(required=False, allow_null=True)
    branches = BranchSerializer(many=True, required=False)
    after = State(required=False, allow_null=True)
    line = serializers.IntegerField(required=False, allow_null=True)
    measure = FallSerializer(required=False, help_text="A measure's values at the two ends of the pass.")
    cause = CauseSerializer(required=False, allow_null=True)
    paths = serializers.DictField(child=PathsSerializer(many=True), required=False, help_text="By obligation.")


class LoopTerminationSerializer(serializers.Serializer):
    status = serializers.ChoiceField(["open", "proved", "refuted"])
    text = serializers.CharField(allow_null=True, help_text="The measure or the divergence that settles it.")
    player = serializers.CharField(allow_null=True, help_text="Null for a machine, or a player not shown in public.")
    witness = CounterexampleSerializer(allow_null=True, help_text="A real state from which the loop diverges.")


class ObligationsSerializer(serializers.Serializer):
    entry = serializers.ChoiceField(STATUSES)
    preserved = serializers.ChoiceField(STATUSES)
    goal = serializers.ChoiceField(STATUSES)


class LoopObligationsSerializer(ObligationsSerializer):
    counterexample = CounterexampleSerializer(allow_null=True, help_text="A step that misses the goal.")


class RefutationRowSerializer(RowSerializer):
    loop = serializers.IntegerField()


class RefutationSerializer(serializers.Serializer):
    inputs = InputSerializer(many=True)
    line = serializers.IntegerField()
    text = serializers.CharField()
    rows = RefutationRowSerializer(many=True)


class GoalPartSerializer(serializers.Serializer):
    line = serializers.IntegerField()
    text = serializers.CharField()


class TranslationsSerializer(serializers.Serializer):
    c = serializers.CharField()
    acsl = serializers.CharField()
    stormbound = serializers.CharField(allow_null=True)
    english = serializers.CharField()


class RowPreviewSerializer(serializers.Serializer):
    holds = serializers.BooleanField(allow_null=True, help_text="Null where a value is past the size limit.")
    left = serializers.CharField(allow_null=True, help_text="The sides, where the assertion is one comparison.")
    right = serializers.CharField(allow_null=True)
    measure = values(required=False, help_text="For a measure. `holds` is then about the pass that led to this row.")
    inside = serializers.BooleanField(required=False, allow_null=True, help_text="For a divergence: whether it is met.")
