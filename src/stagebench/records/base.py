"""What all stored records share."""

import hashlib
import json
from typing import Any

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)


def dumped(record: BaseModel) -> dict[str, Any]:
    return record.model_dump(mode="json")


def digest(*parts: object) -> str:
    """A short fingerprint of JSON-like values, in which bytes may stand too."""

    def flatten(value: object) -> str:
        if not isinstance(value, bytes):
            raise TypeError(f"cannot digest {type(value).__name__}")
        return hashlib.sha256(value).hexdigest()

    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=flatten).encode()).hexdigest()[:20]
