"""Uploading a C file, a table or a trace. A worker makes draft levels of it."""

import io
import shlex
from typing import Any

from django import forms
from django.contrib import admin
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from games.admin.pages import Record, address, badge, column, conflict_shown, require, sent, staff
from games.models import Level, Player, Replacement, Upload
from games.models.levels import Progress
from games.services.boards import uploads as board_uploads
from games.services.levels import importing, replacing, uploads
from games.services.levels.forecasts import Forecast
from games.services.levels.uploads import MAX_MEGABYTES
from scoring import engine
from scoring.errors import NOT_UTF8
from scoring.limits import LIMITS
from scoring.programs.options import ReadOptions

INTEGERS = [
    ("math", "math: int and long are unbounded"),
    ("wrap", "wrap: every type wraps"),
    ("checked", "checked: overflow and bounds join the goal"),
]
DATA_MODELS = [("LP64", "LP64: long and pointers have 64 bits"), ("ILP32", "ILP32: they have 32")]


def small_enough(file: UploadedFile) -> None:
    if (file.size or 0) > MAX_MEGABYTES * 2**20:
        raise forms.ValidationError(f"The limit is {MAX_MEGABYTES} MiB. Import this file with a command.")


class WordsField(forms.CharField):
    """Words with spaces between them, quoted as for a shell."""

    def clean(self, value: Any) -> tuple[str, ...]:
        try:
            return tuple(shlex.split(super().clean(value)))
        except ValueError:
            raise forms.ValidationError("A quotation mark is never closed.") from None

    def prepare_value(self, value: Any) -> Any:
        return shlex.join(value) if isinstance(value, tuple) else value


class NamesField(WordsField):
    def clean(self, value: Any) -> tuple[str, ...]:
        return super().clean((value or "").replace(",", " "))


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class HeadersField(forms.FileField):
    """Gives the text of each file by its name."""

    def clean(self, data: Any, initial: Any = None) -> dict[str, str]:
        texts: dict[str, str] = {}
        for each in filter(None, data if isinstance(data, list) else [data]):
            file = super().clean(each)
            if file.name in texts:
                raise forms.ValidationError(f"Two of these are named {file.name}. Use the import_levels command.")
            if file.size > LIMITS.source_bytes:
                raise forms.ValidationError(f"{file.name} is over the limit of {LIMITS.source_bytes // 1024} KiB.")
            try:
                texts[file.name] = io.StringIO(file.read().decode("utf-8-sig"), newline=None).read()
            except UnicodeDecodeError:
                raise forms.ValidationError(f"{file.name}: {NOT_UTF8}") from None
        return texts


class FilesForm(forms.Form):
    file = forms.FileField(max_length=200, validators=[small_enough], help_text=", ".join(engine.LEVEL_SUFFIXES))
    headers = HeadersField(
        required=False, allow_empty_file=True, widget=SeveralFiles, help_text="All that a C file includes, at once."
    )
    contracts = HeadersField(required=False, help_text="Prototypes with ACSL contracts, for C that has none.")
    declarations = forms.FileField(
        required=False, validators=[small_enough], help_text="The .decls of a .dtrace that does not hold its own."
    )

    def clean_file(self) -> UploadedFile:
        file = self.cleaned_data["file"]
        if file.name.lower().endswith(".decls"):
            raise forms.ValidationError("This only declares a trace. Give it below, and the .dtrace here.")
        if not file.name.lower().endswith(engine.LEVEL_SUFFIXES):
            raise forms.ValidationError(f"The name must end in one of {', '.join(engine.LEVEL_SUFFIXES)}.")
        return file

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if {"file", "headers", "contracts"} <= given.keys():
            given["headers"] |= given["contracts"]
            given["contracts"] = next(iter(given["contracts"]), None)
            if fault := uploads.fault_of_headers(given["file"].name, given["headers"], given["contracts"]):
                self.add_error("headers", fault)
        return given

    def clean_declarations(self) -> UploadedFile | None:
        file, declarations = self.cleaned_data.get("file"), self.cleaned_data["declarations"]
        if file and declarations and not file.name.lower().endswith((".dtrace", ".dtrace.gz")):
            raise forms.ValidationError("Only a .dtrace has declarations.")
        return declarations


class ReadingForm(FilesForm):
    function = forms.CharField(
        required=False, empty_value=None, max_length=200, help_text="Where the C has several to start from."
    )
    integers = forms.ChoiceField(choices=INTEGERS)
    data_model = forms.TypedChoiceField(choices=DATA_MODELS, required=False, empty_value="LP64")
    defines = WordsField(required=False, max_length=2000, help_text="Macros, as in: N=8 NDEBUG")
    modular = NamesField(required=False, max_length=2000, help_text="Functions to call by their contracts, as in: f g")
    without_annotations = forms.BooleanField(required=False, help_text="Leave out the file's own loop annotations.")
    trust_lemmas = forms.BooleanField(required=False, help_text="Use the file's lemmas and axioms without proof.")


class ReplaceForm(ReadingForm):
    """Begins with the way in which the level is read."""

    def __init__(self, *args: Any, reading: ReadOptions | None) -> None:
        self.ways = [name for name in ReadingForm.base_fields if name not in FilesForm.base_fields]
        super().__init__(*args)
        self.initial = {name: getattr(reading, name) for name in self.ways} if reading else {}
        # A browser always sends the menus.
        if reading is None or (self.is_bound and "integers" not in self.data):
            self.fields = {name: field for name, field in self.fields.items() if name not in self.ways}

    def reading(self) -> dict[str, Any]:
        given = self.cleaned_data
        changed = {name: given[name] for name in self.ways if name in given and given[name] != self.initial[name]}
        return changed | ({"contracts": given["contracts"]} if given["contracts"] else {})


class UploadForm(ReadingForm):
    title = forms.CharField(required=False, max_length=200, help_text="By default, the file's name.")
    difficulty = forms.IntegerField(min_value=1, max_value=5, required=False, help_text="By default, it is measured.")
    hint = forms.CharField(required=False, widget=forms.Textarea({"rows": 2}))
    termination = forms.BooleanField(required=False, help_text="Also ask whether every loop and recursion ends.")
    practice = forms.BooleanField(required=False, help_text="No points, and a separate pool for each player.")
    hide_source = forms.BooleanField(required=False, help_text="Players get only the rows.")
    private = forms.BooleanField(required=False, help_text="Only the cohorts that are given it can see it.")

    field_order = [*FilesForm.base_fields, "title", "difficulty", "hint"]

    def __init__(self, *args: Any, private_only: bool) -> None:
        super().__init__(*args)
        if private_only:
            del self.fields["private"], self.fields["practice"]


def _may_replace(request: HttpRequest) -> bool:
    return request.user.has_perm("games.change_level")


@admin.register(Upload)
class UploadAdmin(Record):
    list_display = ("name", "standing", "error", "uploaded_by", "created_at")
    list_select_related = ("uploaded_by",)
    list_filter = ("state",)
    search_fields = ("name",)
    ordering = ("-pk",)

    standing = column("state", "state", badge, ordering="state")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Upload]:
        return uploads.seen_by(staff(request))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return isinstance(request.user, Player) and uploads.may_upload(request.user)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_add_permission(request) or _may_replace(request) or super().has_view_permission(request, obj)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(self.has_add_permission(request))
        private_only = uploads.is_for_own_cohorts(staff(request))
        form = UploadForm(*sent(request), private_only=private_only)
        if not form.is_valid():
            return self.render(request, "upload_form", "Upload a level", form=form, private_only=private_only)
        given = form.cleaned_data
        file, declarations, headers = given.pop("file"), given.pop("declarations"), given.pop("headers")
        upload = uploads.queue_upload(
            file.name,
            file.read(),
            uploads.options_for(staff(request), **given, include_folders=(".",), asks_first=True),
            declarations=declarations.read() if declarations else b"",
            headers=headers,
            uploaded_by=staff(request),
        )
        return redirect(address("upload_change", upload.pk))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        upload = self.find(request, object_id)
        if board_uploads.is_of_a_board(upload):
            return redirect(address("board_upload", upload.pk))
        offers = upload.replacements.select_related("level").defer(*Replacement.EMPTIED).order_by("pk")
        if request.method == "POST":
            require(_may_replace(request))
            self._decide(request, [each for each in offers if str(each.pk) == request.POST.get("replacement")])
            return redirect(request.get_full_path())
        notes = {each["level"]: each["notes"] for each in upload.outcomes}
        known = [each["level"] for each in upload.outcomes if each["change"] == "unchanged"]
        made = [(each, each.pk in known, notes.get(each.pk, [])) for each in uploads.levels_of(upload)]
        busy = upload.state == Progress.WAITING or any(each.state == Level.State.PREPARING for each, _, _ in made)
        return self.render(
            request,
            "upload",
            upload.name,
            upload=upload,
            levels=made,
            drafts=any(each.state == Level.State.DRAFT for each, _, _ in made),
            offers=[(each, each.forecast and Forecast(**each.forecast)) for each in offers],
            refresh=busy or any(each.state == Replacement.State.WAITING for each in offers),
        )

    def _decide(self, request: HttpRequest, chosen: list[Replacement]) -> None:
        steps = {"replace": replacing.confirm, "discard": replacing.discard, "apart": importing.add_apart}
        step = request.POST.get("step", "")
        for each in chosen if step in steps else ():
            with conflict_shown(request):
                steps[step](each)
                if step == "replace":
                    self.log_change(request, each.level, "Replaced with a new version.")
