from django.contrib import admin
from django.urls import include, path

from games.api import errors
from games.api.metrics import metrics
from games.pages import play

admin.autodiscover()

urlpatterns = [
    path("", play),
    # A platform adds its ids to a link as a query, which must come before any fragment.
    path("join/<str:code>/", play),
    path("api/v1/", include("games.api.urls")),
    path("metrics", metrics),
    path("admin/", admin.site.urls),
]

handler400 = errors.bad_request
handler404 = errors.not_found
handler500 = errors.server_error
