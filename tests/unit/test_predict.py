import json
import subprocess
import sys

import numpy as np
from PIL import Image

from course_tools.cli import main
from course_utils.data import mnist
from course_utils.handwriting.strokes import SAMPLES, render


def test_a_bad_file_does_not_stop_the_rest(tmp_path, capsys):
    files = [tmp_path / name for name in ("7.png", "text.png", "blank.png", "gone.png", "é 3.jpg")]
    render(SAMPLES[7]).save(files[0])
    files[1].write_text("homework")
    Image.new("RGBA", (50, 50)).save(files[2])
    render(SAMPLES[3]).save(files[4])
    assert main(["predict", "--json", *map(str, files)]) == 1
    answers = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [answer["file"] for answer in answers] == list(map(str, files))
    assert [answer["label"] for answer in answers] == ["7", None, None, None, "3"]
    assert "not an image" in answers[1]["error"]
    assert "no digit" in answers[2]["error"]
    assert 0.5 < answers[0]["confidence"] <= 1


def test_a_table_gives_a_line_a_row(tmp_path, capsys):
    images, labels = (part[:12] for part in mnist.load_data()[1])
    np.savetxt(tmp_path / "test.csv", images.reshape(12, 784), "%d", ",")
    assert main(["predict", "--json", str(tmp_path / "test.csv")]) == 0
    answers = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(a["row"], int(a["label"])) for a in answers] == list(enumerate(labels, 1))


def test_an_unknown_model_gets_one_plain_message(home, capsys):
    assert main(["predict", "--model", "nowhere", "x.png"]) == 1
    assert capsys.readouterr().err.startswith("nowhere is neither a bundle")


def test_it_runs_without_tensorflow(tmp_path):
    render(SAMPLES[2]).save(tmp_path / "two.png")
    code = (
        "import sys; sys.modules['tensorflow'] = sys.modules['keras'] = None\n"
        "from course_tools.cli import main; main(['predict', 'two.png'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.startswith("two.png: 2 (")
    assert done.stderr == ""
