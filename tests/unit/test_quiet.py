"""How the course loads TensorFlow."""

import os
import platform
import subprocess
import sys

import pytest

SETTING = "TF_ENABLE_ONEDNN_OPTS"
ASK = """
from course_utils.runtime.quiet import load_tensorflow
load_tensorflow()
from tensorflow.python.framework.test_util import IsMklEnabled
print(IsMklEnabled())"""


@pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="set only on x86-64"
)
@pytest.mark.parametrize(("chosen", "used"), [({}, "True"), ({SETTING: "0"}, "False")])
def test_onednn_is_used_without_a_banner_unless_it_is_turned_off(chosen, used):
    others = {name: value for name, value in os.environ.items() if name != SETTING}
    ran = subprocess.run(
        [sys.executable, "-c", ASK], env=others | chosen, capture_output=True, text=True
    )
    assert (ran.stdout.strip(), ran.stderr) == (used, "")
