"""Replacing a level through the API: send a file, read what it will do, and confirm it."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from games.api.requests import or_404, signed_in, valid
from games.api.staff import StaffView
from games.models import Level, Replacement, Upload
from games.models.levels import Progress
from games.services.errors import Conflict
from games.services.levels import replacing, uploads
from scoring import engine
from scoring.judging.moves import Json

STATUSES = ("waiting", "proposed", "done", "unchanged", "failed", "discarded")
MAY_REPLACE = "games.change_level"


class NewVersionSerializer(serializers.Serializer):
    file = serializers.FileField(max_length=200)
    declarations = serializers.FileField(required=False, help_text="The .decls of a .dtrace.")

    def validate(self, files: Json) -> Json:
        if not files["file"].name.lower().endswith(engine.LEVEL_SUFFIXES):
            raise serializers.ValidationError(
                {"file": f"The name must end in one of {', '.join(engine.LEVEL_SUFFIXES)}."}
            )
        if any(each.size > uploads.MAX_MEGABYTES * 2**20 for each in files.values()):
            raise serializers.ValidationError({"file": f"The limit is {uploads.MAX_MEGABYTES} MiB."})
        return files


def _pair() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), help_text="Before and after.")


class ChangedVerdictSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    player = serializers.CharField()
    text = serializers.CharField()
    verdict = _pair()


class GainSerializer(serializers.Serializer):
    player = serializers.CharField()
    points = serializers.IntegerField()


class ForecastSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    goal = _pair()
    old_version = serializers.CharField(allow_null=True, help_text="Its slug. Null if nobody has played it.")
    assertions = serializers.IntegerField(help_text="How many are played again.")
    verdicts_changed = serializers.IntegerField()
    changes = ChangedVerdictSerializer(many=True, help_text="The first of them.")
    gains = GainSerializer(many=True)


class ReplacementSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    level = serializers.CharField()
    status = serializers.ChoiceField(STATUSES, help_text="One that is `proposed` waits to be confirmed.")
    error = serializers.CharField(allow_blank=True)
    notes = serializers.ListField(child=serializers.CharField())
    forecast = ForecastSerializer(allow_null=True)


def _offers(upload: Upload) -> QuerySet[Replacement]:
    return upload.replacements.defer(*Replacement.EMPTIED)


def _found(id: int) -> Upload:
    upload = Upload.objects.defer("content", "declarations").filter(pk=id).first()
    if upload is None or not upload.options.get("replaces"):
        raise exceptions.NotFound("There is no replacement with that id.")
    return upload


def _offer(id: int) -> Replacement:
    offer = _offers(_found(id)).first()
    if offer is None:
        raise Conflict("This file has given no new version.")
    return offer


def _show(id: int, status: int = 200) -> Response:
    upload = _found(id)
    offer = _offers(upload).first()
    # A level that had never been prepared takes the file at once.
    is_same = any(each["change"] == "unchanged" for each in upload.outcomes)
    shown = {
        "id": upload.pk,
        "level": Level.objects.values_list("slug", flat=True).get(pk=upload.options["replaces"]),
        "status": offer.state if offer else "unchanged" if is_same and upload.state == Progress.DONE else upload.state,
        "error": offer.error if offer else upload.error,
        "notes": [note for each in upload.outcomes for note in each["notes"]],
        "forecast": offer and offer.forecast,
    }
    return Response(ReplacementSerializer(shown).data, status)


class ReplaceView(StaffView):
    needs = {"POST": MAY_REPLACE}
    parser_classes = (parsers.MultiPartParser,)

    @extend_schema(operation_id="staff_replace", request=NewVersionSerializer, responses={202: ReplacementSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Offer a file as the level's new version. Nothing changes until it is confirmed."""
        level = or_404(Level.objects.filter(slug=slug).first(), f'There is no level "{slug}".')
        given = valid(NewVersionSerializer, request.data)
        file, declared = given["file"], given["declarations"].read() if "declarations" in given else b""
        upload = uploads.queue_replacement(level, file.name, file.read(), signed_in(request), declarations=declared)
        return _show(upload.pk, 202)


class ReplacementView(StaffView):
    needs = {"GET": MAY_REPLACE, "DELETE": MAY_REPLACE}

    @extend_schema(operation_id="staff_replacement", responses=ReplacementSerializer)
    def get(self, request: Request, id: int) -> Response:
        return _show(id)

    @extend_schema(operation_id="staff_discard_replacement", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        replacing.discard(_offer(id))
        return Response(status=204)


class ConfirmView(StaffView):
    needs = {"POST": MAY_REPLACE}

    @extend_schema(operation_id="staff_confirm_replacement", request=None, responses={202: ReplacementSerializer})
    def post(self, request: Request, id: int) -> Response:
        """A worker puts the new version in place, and its status becomes `done`."""
        replacing.confirm(_offer(id))
        return _show(id, 202)
