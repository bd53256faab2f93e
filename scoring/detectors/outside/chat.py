"""One request to a chat endpoint. This is run as a program, with JSON on its standard input and output.

The client's timeout is for each read and not for the whole, it reads a reply of any size, and it takes headers from
OPENAI_* variables whatever it is given. A process of its own bounds all three, and keeps the library out of workers.
"""

import json
import resource
import sys
from contextlib import suppress
from typing import Any

import openai

# The client waits between tries, as long as Retry-After says if that is at most two minutes.
RETRIES = 2
LONGEST_REPLY = 20_000
MOST_MEMORY = 512 * 1024 * 1024


def complete(url: str, key: str, seconds: float, request: dict[str, Any]) -> dict[str, str]:
    """The `reply`, which may be empty, or else the `fault`."""
    try:
        with openai.OpenAI(
            base_url=url,
            # The client insists on a key, even where none is to be sent.
            api_key=key or "none",
            timeout=seconds,
            max_retries=RETRIES,
            # A level goes to the address that the operator gave, and to no other.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        ) as client:
            headers = {} if key else {"Authorization": openai.omit}
            completion = client.chat.completions.create(**request, extra_headers=headers)
        # The client does not check the shape of what it gets.
        content = completion.choices[0].message.content if completion.choices else None
        if isinstance(content, list):
            content = "\n".join(part["text"] for part in content if part["type"] == "text")
        # A model that thinks aloud does so before its answer.
        return {"reply": (content or "").rpartition("</think>")[2].strip()[:LONGEST_REPLY]}
    except openai.APIStatusError as error:
        # A server that refuses a key often quotes a part of it.
        detail = "Check its key." if error.status_code in (401, 403) else error.response.text[:LONGEST_REPLY]
        return {"fault": f"Its server answered with status {error.status_code}. {detail}"}
    except openai.APIConnectionError as error:
        return {"fault": f"Its server could not be reached: {error.__cause__ or error}"}
    except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
        return {"fault": "Its server's answer is not a chat completion. Check its url."}


if __name__ == "__main__":
    # macOS refuses this limit.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    json.dump(complete(**json.load(sys.stdin)), sys.stdout)
