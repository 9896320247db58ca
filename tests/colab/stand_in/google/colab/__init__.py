"""Stands in for the calls to google.colab that the course and its libraries make."""

import os
import shutil
import sys
from pathlib import Path
from types import ModuleType

drive, files, output = (ModuleType(f"{__name__}.{name}") for name in ("drive", "files", "output"))
sys.modules.update({module.__name__: module for module in (drive, files, output)})

files.upload = lambda target_dir=".": shutil.copy(os.environ["FILE_TO_UPLOAD"], target_dir)
files.download = lambda path: print(f"Downloading {Path(path).stat().st_size} bytes")
output.enable_custom_widget_manager = lambda: None
output._widgets = type("Widgets", (), {"_installed_url": None})
output.serve_kernel_port_as_iframe = lambda port, **_: print(f"Showing port {port}")
