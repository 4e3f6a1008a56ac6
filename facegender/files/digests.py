"""Short names for settings: equal settings get equal names."""

import hashlib
import json


def canonical(settings: object) -> str:
    return json.dumps(settings, separators=(",", ":"))


def digest(settings: object) -> str:
    return hashlib.sha256(canonical(settings).encode()).hexdigest()[:10]
