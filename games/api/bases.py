"""What kinds of route share. They have no docstrings, which the schema would publish as those of their routes."""

from typing import Any

from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.views import APIView


class FileView(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # The address says what the answer is, and an error is JSON, whatever the client asks for.
        return super().perform_content_negotiation(request, force=True)


class SignedInView(APIView):
    permission_classes = (IsAuthenticated,)
