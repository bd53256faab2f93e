"""What the routes of boards take and give."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from games.api import paging, shapes, within
from games.models import Level, Solution
from scoring.boards.brushes.registry import BRUSHES

MOST_PAINTED = 20_000


@extend_schema_field({"type": "string", "pattern": "^[01]+$"})
class Zeros(serializers.Field):
    """The framework's own text field would walk through millions of characters in Python."""

    def __init__(self) -> None:
        super().__init__(help_text="0 or 1 for each variable, first variable first.")

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            raise serializers.ValidationError("Send a string of 0 and 1.")
        return data


@extend_schema_field(
    {"type": "array", "items": {"type": "integer", "minimum": 1}, "minItems": 1, "maxItems": MOST_PAINTED}
)
class VariableNumbers(serializers.Field):
    def to_internal_value(self, data: Any) -> list[int]:
        if not isinstance(data, list) or len(data) > MOST_PAINTED or any(type(each) is not int for each in data):
            raise serializers.ValidationError(f"Send a list of at most {MOST_PAINTED} whole numbers.")
        return data


class OfferSerializer(within.WithinQuery):
    assignment = Zeros()


class PaintingSerializer(OfferSerializer):
    variables = VariableNumbers(help_text="Numbered from 1, as in the clauses.")
    brush = serializers.ChoiceField(list(BRUSHES))


class StrokeSerializer(serializers.Serializer):
    assignment = Zeros()
    cost = serializers.IntegerField(help_text="Of the whole board.")
    hard_broken = serializers.IntegerField(help_text="How many hard clauses it breaks. A solution may break none.")
    optimal = serializers.BooleanField(help_text="Whether no other values of the painted variables are better.")
    timed_out = serializers.BooleanField(help_text="The solver ran out of time, and this is its best so far.")


class MachineCostsSerializer(serializers.Serializer):
    greedy = serializers.IntegerField(help_text="Where play starts.")
    search = serializers.IntegerField(help_text="Points for going below this are `beyond`.")


class BoardProgressSerializer(serializers.Serializer):
    solutions = serializers.IntegerField()
    points = serializers.IntegerField()
    beyond = shapes.beyond()
    done = serializers.BooleanField(help_text="In practice, `search`'s cost is reached. Otherwise, points are earned.")


class BoardSummarySerializer(serializers.Serializer):
    slug = serializers.CharField()
    title = serializers.CharField()
    lesson = serializers.IntegerField(allow_null=True, help_text="Its place in the tutorial.")
    practice = serializers.BooleanField()
    state = serializers.ChoiceField([each.value for each in Level.PUBLISHED])
    variables = serializers.IntegerField(help_text="How many.")
    clause_count = serializers.IntegerField()
    cost = serializers.IntegerField(help_text="Of the best assignment in the player's pool.")
    machines = MachineCostsSerializer()
    optimal = serializers.BooleanField(help_text="Whether `search`'s cost is proved to be the least.")
    points_left = serializers.IntegerField(help_text="Down to `search`'s cost. Nobody knows how much lies beyond.")
    progress = BoardProgressSerializer(allow_null=True)


class ClauseSerializer(serializers.Serializer):
    literals = serializers.ListField(child=serializers.IntegerField(), help_text="3 wants variable 3 true, -3 false.")
    weight = serializers.IntegerField(allow_null=True, help_text="Null if it is hard.")


class BrushSerializer(serializers.Serializer):
    name = serializers.CharField()
    description = serializers.CharField()
    most = serializers.IntegerField(allow_null=True, help_text="Its limit on a stroke's variables.")


class DrawingQuery(within.WithinQuery):
    drawing = serializers.BooleanField(default=True, help_text="False leaves out the large fields, which never change.")


def _drawn(child: serializers.Field, help_text: str, **options: Any) -> serializers.ListField:
    return serializers.ListField(child=child, required=False, help_text=help_text, **options)


class BoardSerializer(BoardSummarySerializer):
    hint = serializers.CharField(allow_blank=True)
    notices = shapes.texts()
    brushes = BrushSerializer(many=True, help_text="Those that the page offers.")
    assignment = Zeros()
    clauses = ClauseSerializer(many=True, required=False)
    layout = _drawn(serializers.ListField(child=serializers.FloatField()), "[x, y] for each variable.")
    settled = serializers.CharField(required=False, help_text="1 for each variable that needs no change, or else 0.")
    names = _drawn(serializers.CharField(), "What the file calls each variable.", allow_null=True)
    labels = _drawn(serializers.CharField(), "What each clause stands for.", allow_null=True)


class SolutionReceiptSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    status = serializers.ChoiceField(Solution.Status.values)


class SolutionSerializer(SolutionReceiptSerializer):
    board = serializers.CharField()
    cohort = serializers.CharField(allow_null=True, help_text="The one that it was played within.")
    verdict = serializers.ChoiceField(Solution.Verdict.values, allow_null=True, help_text="Null while queued.")
    cost = serializers.IntegerField(allow_null=True, help_text="Its own. Null if it breaks a hard clause.")
    best_before = serializers.IntegerField(allow_null=True, help_text="The pool's cost when its turn came.")
    best = serializers.IntegerField(allow_null=True, help_text="The pool's cost after it.")
    points = serializers.IntegerField()
    beyond = shapes.beyond()
    created_at = serializers.DateTimeField()


class SolutionsQuery(paging.PageQuery, within.WithinQuery):
    board = serializers.CharField(required=False, max_length=100, help_text="A slug.")
