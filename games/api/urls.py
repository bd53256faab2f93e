from django.urls import path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from games.api import assertions, exports, leaderboard, levels, players, preview, staff

urlpatterns = [
    path("players/", players.PlayersView.as_view()),
    # A name may hold a slash.
    path("players/<path:name>/", players.ProfileView.as_view()),
    path("tokens/", players.TokensView.as_view()),
    path("tokens/current/", players.CurrentTokenView.as_view()),
    path("me/", players.MeView.as_view()),
    path("me/name/", players.NameView.as_view()),
    path("me/password/", players.PasswordView.as_view()),
    path("me/tokens/", players.OwnTokensView.as_view()),
    path("levels/", levels.LevelsView.as_view()),
    path("levels/next/", levels.NextLevelView.as_view()),
    path("levels/<slug:slug>/", levels.LevelView.as_view()),
    path("levels/<slug:slug>/skip/", levels.SkipView.as_view()),
    path("levels/<slug:slug>/provers/", levels.ProversView.as_view()),
    path("levels/<slug:slug>/proof/", levels.ProofView.as_view()),
    path("levels/<slug:slug>/preview/", preview.PreviewView.as_view()),
    path("levels/<slug:slug>/assertions/", assertions.SubmitView.as_view()),
    path("assertions/", assertions.AssertionsView.as_view()),
    path("assertions/<int:id>/", assertions.AssertionView.as_view()),
    path("leaderboard/", leaderboard.LeaderboardView.as_view()),
    path("seasons/", leaderboard.SeasonsView.as_view()),
    path("staff/assertions/", staff.StaffAssertionsView.as_view()),
    path("staff/assertions/<int:id>/", staff.StaffAssertionView.as_view()),
    path("staff/queue/", staff.QueueView.as_view()),
    path("staff/decisions/", staff.DecisionsView.as_view()),
    path("staff/exports/assertions.<str:ending>", exports.AssertionExportView.as_view()),
    path("staff/exports/leaderboard.<str:ending>", exports.LeaderboardExportView.as_view()),
    path("staff/exports/practice.<str:ending>", exports.PracticeView.as_view()),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="docs"),
]
