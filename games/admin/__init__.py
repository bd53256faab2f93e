"""The review desk. Its pages call the same services as the API and the commands, and write no score themselves."""

from django.contrib import admin

from games.admin import assertions, boards, cohorts, levels, players, reports, uploads, webhooks, weights  # noqa: F401
from games.admin.entering import SignInForm

admin.site.site_header = admin.site.site_title = "Loopwright desk"
admin.site.index_title = "Review desk"
admin.site.login_form = SignInForm
