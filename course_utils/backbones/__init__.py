"""Pretrained networks, and the features that they give for photos."""

from course_utils.backbones.features import cached_features, cached_tflite
from course_utils.backbones.presets import BACKBONES, download_backbone, load_backbone

__all__ = ["BACKBONES", "cached_features", "cached_tflite", "download_backbone", "load_backbone"]
