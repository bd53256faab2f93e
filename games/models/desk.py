"""Pages of the review desk that have no table. A proxy gives each its place in the admin's menu, and a permission."""

from games.models.play import Submission


class Queue(Submission):
    class Meta:
        proxy = True
        verbose_name = "assertion to review"
        verbose_name_plural = "review queue"
        default_permissions = ()
        permissions = [("review_assertions", "Can accept and reject assertions")]


class Dashboard(Submission):
    class Meta:
        proxy = True
        verbose_name_plural = "dashboard"
        default_permissions = ("view",)


class Export(Submission):
    class Meta:
        proxy = True
        default_permissions = ("view",)
