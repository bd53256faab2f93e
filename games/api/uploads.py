"""Uploading a C file with its headers, as at the desk."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from games.api.requests import TextField, Whole, or_404, signed_in, valid
from games.api.staff import StaffView
from games.models import Upload
from games.models.levels import Progress
from games.services.levels import uploads
from scoring.integers import DATA_MODELS, SEMANTICS
from scoring.judging.moves import Json


def _names(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=TextField(max_length=200), max_length=100, required=False, help_text=help_text)


class NewUploadSerializer(serializers.Serializer):
    name = serializers.RegexField(r"(?i)^[\w.+ -]{1,100}\.[ci]\Z", help_text="The file's name, such as strchr.c.")
    code = TextField(trim_whitespace=False)
    headers = serializers.DictField(
        child=TextField(trim_whitespace=False, allow_blank=True),
        required=False,
        help_text="The text of each header, by its path from the file's folder.",
    )
    contracts = TextField(required=False, max_length=200, help_text="The one of the headers that holds contracts.")
    include_folders = _names("The folders of the headers that #include also looks in.")
    defines = _names("Each is NAME or NAME=VALUE.")
    modular = _names("Functions to call by their contracts.")
    function = TextField(required=False, max_length=200)
    integers = serializers.ChoiceField(SEMANTICS, required=False)
    data_model = serializers.ChoiceField(DATA_MODELS, required=False)
    without_annotations = serializers.BooleanField(required=False)
    trust_lemmas = serializers.BooleanField(required=False)
    termination = serializers.BooleanField(required=False)
    title = TextField(required=False, max_length=200)
    hint = TextField(required=False, allow_blank=True)
    difficulty = Whole(required=False, min_value=1, max_value=5)
    practice = serializers.BooleanField(required=False)
    hide_source = serializers.BooleanField(required=False)
    private = serializers.BooleanField(required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if fault := uploads.fault_of_headers(given["name"], given.get("headers", {}), given.get("contracts")):
            raise serializers.ValidationError({"headers": fault})
        return given


class UploadSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    status = serializers.ChoiceField(Progress.values)
    error = serializers.CharField(allow_blank=True)
    levels = serializers.ListField(child=serializers.CharField(), help_text="The slugs of its drafts.")
    notes = serializers.ListField(child=serializers.CharField(), help_text="Such as what became of its settings.")


def _show(upload: Upload) -> Json:
    levels = list(uploads.levels_of(upload).values_list("slug", flat=True))
    notes = [note for each in upload.outcomes for note in each["notes"]]
    return {
        "id": upload.pk,
        "name": upload.name,
        "status": upload.state,
        "error": upload.error,
        "levels": levels,
        "notes": notes,
    }


class UploadsView(StaffView):
    needs = {"POST": "games.add_upload"}
    open_to_teachers = True

    @extend_schema(operation_id="staff_upload", request=NewUploadSerializer, responses={202: UploadSerializer})
    def post(self, request: Request) -> Response:
        """Leave a C file for a worker, which makes a draft of it. A teacher's is private, and ready at once."""
        given = valid(NewUploadSerializer, request.data)
        name, code, headers = given.pop("name"), given.pop("code"), given.pop("headers", {})
        given["include_folders"] = (*given.get("include_folders", ()), ".")
        options = uploads.options_for(signed_in(request), **given)
        upload = uploads.queue_upload(name, code.encode(), options, headers=headers, uploaded_by=signed_in(request))
        return Response(_show(upload), 202)


class UploadView(StaffView):
    needs = {"GET": "games.add_upload"}
    open_to_teachers = True

    @extend_schema(operation_id="staff_uploaded", responses=UploadSerializer)
    def get(self, request: Request, id: int) -> Response:
        upload = uploads.seen_by(signed_in(request)).filter(pk=id).first()
        upload = or_404(upload, "There is no upload with that id.")
        return Response(_show(upload))
