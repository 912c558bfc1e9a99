"""The move of `scans` to monthly partitions."""

from tracking.move.copying import copy_batch
from tracking.move.preparing import abandon, prepare
from tracking.move.switching import clean_up, switch

__all__ = ["abandon", "clean_up", "copy_batch", "prepare", "switch"]
