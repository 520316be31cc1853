"""A quick `dataclasses.replace`, for frozen records that hold nothing but their fields.

The library's runs `__init__` again, field by field, and each step of a commit makes eight such copies.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # So that mypy goes on checking each change against the fields.
    from dataclasses import replace
else:

    def replace(record, /, **changes):
        twin = object.__new__(type(record))
        vars(twin).update(vars(record), **changes)
        return twin


__all__ = ["replace"]
