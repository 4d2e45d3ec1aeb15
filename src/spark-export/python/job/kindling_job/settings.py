"""What the export found out about the program."""

import json
import pkgutil
from typing import Any

SETTINGS: dict[str, Any] = json.loads(pkgutil.get_data("kindling_job", "settings.json") or b"")
