"""The service's settings, kept away from the user's own data, database and broker."""

import atexit
import os
import shutil
import tempfile

_data = tempfile.mkdtemp(prefix="loopwright-tests-")
atexit.register(shutil.rmtree, _data, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith("LOOPWRIGHT_")]:
    del os.environ[_name]
os.environ.update(
    LOOPWRIGHT_DATA=_data,
    LOOPWRIGHT_PACK="none",
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    REDIS_URL="",
)

from config.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
