import json
import shutil
import subprocess
import sys

import numpy as np
import psutil
import pytest
from PIL import ExifTags, Image, ImageOps
from written_pages import page_of

from course_tools.cli import main, predict
from course_utils.data import mnist
from course_utils.export.bundle import REFERENCE
from course_utils.handwriting.doodles import make_doodles
from course_utils.handwriting.strokes import SAMPLES, number_strokes, render


def test_a_name_that_starts_with_a_tilde_is_just_a_name(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    render(SAMPLES[7]).save("~nobody 7.png")
    (tmp_path / "~$digits.csv").write_text("what Excel leaves beside an open file")
    assert main(["predict", "~nobody 7.png", "~$digits.csv"]) == 1
    image, table = capsys.readouterr().out.splitlines()
    assert image.startswith("~nobody 7.png: 7") and "column" in table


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


def test_a_page_gives_its_lines_and_boxes_in_the_files_own_pixels(tmp_path, capsys):
    small = page_of([["31", "907"], ["58"]])
    small.save(tmp_path / "small.png")
    small.resize((5 * small.width, 5 * small.height)).save(tmp_path / "large.jpg")
    assert main(["predict", "--json", str(tmp_path)]) == 0
    large, small = map(json.loads, capsys.readouterr().out.splitlines())
    assert large["label"] == small["label"] == "31 907\n58"
    assert [number["text"] for number in large["numbers"]] == ["31", "907", "58"]
    boxes = [[number["box"] for number in answer["numbers"]] for answer in (large, small)]
    assert np.abs(np.divide(boxes[0], 5) - boxes[1]).max() < 6
    main(["predict", str(tmp_path / "small.png")])
    assert ": 31 907 / 58 (" in capsys.readouterr().out


def test_a_page_reads_the_same_however_it_was_saved(tmp_path, capsys):
    page, turned = page_of([["31", "907"], ["58"]], paper=255), Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    page.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "phone.jpg", exif=turned)
    page.convert("CMYK").save(tmp_path / "print.jpg", quality=30, progressive=True)
    page.convert("1", dither=Image.Dither.NONE).save(tmp_path / "fax.tif", compression="group4")
    page.quantize(4).save(tmp_path / "palette.gif")
    page.save(tmp_path / "web.webp")
    Image.fromarray(np.array(page, np.uint16) * 257).save(tmp_path / "deep.png")
    ImageOps.invert(page).save(tmp_path / "chalk.bmp")
    for shade in (0, 255):
        ink = [Image.new("L", page.size, shade), ImageOps.invert(page)]
        Image.merge("LA", ink).save(tmp_path / f"transparent_{shade}.png")
    main(["predict", "--json", str(tmp_path)])
    labels = [json.loads(line)["label"] for line in capsys.readouterr().out.splitlines()]
    assert labels == ["31 907\n58"] * 9


def test_a_row_is_one_digit_whatever_it_shows(tmp_path, capsys):
    pictures = [
        render(number_strokes("24"), size=28),
        *map(Image.fromarray, make_doodles(9, 0, 28)),
    ]
    np.savetxt(tmp_path / "t.csv", 255 - np.reshape(pictures, (10, 784)), "%d", ",")
    assert main(["predict", "--json", str(tmp_path / "t.csv")]) == 0
    assert all(
        json.loads(line)["label"] in mnist.LABELS for line in capsys.readouterr().out.splitlines()
    )


@pytest.mark.parametrize("rows_at_a_time", [5, 250])
def test_a_table_gives_a_line_a_row(tmp_path, capsys, monkeypatch, rows_at_a_time):
    monkeypatch.setattr(predict, "ROWS_AT_A_TIME", rows_at_a_time)
    images, labels = (part[:12] for part in mnist.load_data()[1])
    np.savetxt(tmp_path / "test.csv", images.reshape(12, 784), "%d", ",")
    assert main(["predict", "--json", str(tmp_path / "test.csv")]) == 0
    answers = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(a["row"], int(a["label"])) for a in answers] == list(enumerate(labels, 1))


@pytest.fixture
def large_folder(tmp_path):
    for number, image in enumerate(mnist.load_data()[1][0][: predict.WORTH_PROCESSES]):
        Image.fromarray(image).save(tmp_path / f"{number:04}.png")
    (tmp_path / "0300.png").write_text("homework")
    return tmp_path


def start_predicting(folder):
    command = [sys.executable, "-u", "-m", "course_utils", "predict", str(folder)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_processes_give_the_same_answers_as_threads(large_folder, capsys, monkeypatch):
    from_processes, notes = start_predicting(large_folder).communicate()
    monkeypatch.setattr(predict, "WORTH_PROCESSES", 10**9)
    assert main(["predict", str(large_folder)]) == 1
    assert (from_processes, notes) == tuple(capsys.readouterr())
    assert "not an image" in from_processes.splitlines()[300]


def test_a_large_folder_can_be_cut_short_quietly(large_folder):
    with start_predicting(large_folder) as command:
        assert "0000.png: 7" in command.stdout.readline()
        command.stdout.close()
        assert command.stderr.read() == ""


def test_no_worker_outlives_a_killed_command(large_folder):
    command = start_predicting(large_folder)
    assert "0000.png: 7" in command.stdout.readline()
    command.kill()
    rest, _ = command.communicate(timeout=60)  # the pipes stay open while a worker lives
    assert rest.count("\n") < predict.WORTH_PROCESSES - 1


def test_a_killed_worker_gets_one_plain_message(large_folder):
    command = start_predicting(large_folder)
    command.stdout.readline()
    children = psutil.Process(command.pid).children()
    max(children, key=lambda child: child.memory_info().rss).kill()
    _, message = command.communicate(timeout=60)
    assert command.returncode == 1
    assert message.startswith("The work was cut off") and message.count("\n") == 1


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
    assert done.stderr.startswith("Model: the course's reference")
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("argument", "labels"),
    [
        ("[scans]", "123"),
        ("*/*.png", "1"),
        ("**/*.png", "13"),
        ("[scans]/1.png", "1"),
        ("*", "123"),
    ],
)
def test_folders_and_patterns_stand_for_their_images(
    tmp_path, monkeypatch, capsys, argument, labels
):
    (folder := tmp_path / "[scans]" / "more").mkdir(parents=True)
    for digit, name in enumerate(["../1.png", "../2.JPG", "3.png", "._4.png"], 1):
        render(SAMPLES[digit]).save(folder / name)
    (folder / "notes.txt").write_text("not a picture")
    monkeypatch.chdir(tmp_path)
    assert main(["predict", "--json", argument]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert "".join(json.loads(line)["label"] for line in lines) == labels


def test_an_empty_folder_or_pattern_is_named(tmp_path, capsys):
    assert main(["predict", str(tmp_path), str(tmp_path / "*.png")]) == 1
    folder, pattern = capsys.readouterr().out.splitlines()
    assert "no images" in folder
    assert "*.png" in pattern


@pytest.mark.parametrize("turned", [False, True])
def test_a_table_with_labels_gets_its_accuracy(tmp_path, capsys, turned):
    images, labels = mnist.train_and_validation(40)[0]
    pixels = (images.swapaxes(1, 2) if turned else images).reshape(40, 784)
    np.savetxt(tmp_path / "t.csv", np.column_stack([labels, pixels]), "%d", ",")
    main(["predict", "--json", str(tmp_path / "t.csv")])
    out, err = capsys.readouterr()
    answers = [json.loads(line) for line in out.splitlines()]
    right = sum(answer["label"] == str(n) for answer, n in zip(answers, labels, strict=True))
    assert f"{right} of 40 rows agree" in err
    assert ("column by column" in err) == turned
    assert answers[-1].keys() == answers[0].keys()


@pytest.mark.parametrize(
    ("file", "change", "told"),
    [
        ("labels.txt", lambda _: b"a\nb\nc\nd\n", "has 4 lines, but its model.tflite has 10"),
        ("model.tflite", lambda content: content[:100_000], "model.tflite is damaged"),
        ("numbers.tflite", lambda content: content[:100_000], "numbers.tflite is damaged"),
        ("model.tflite", lambda _: b"", "model.tflite is damaged"),
    ],
)
def test_a_broken_bundle_gets_one_message(tmp_path, capfd, file, change, told):
    folder = shutil.copytree(REFERENCE, tmp_path / "digits")
    (folder / file).write_bytes(change((folder / file).read_bytes()))
    render(SAMPLES[2]).save(tmp_path / "two.png")
    assert main(["predict", "--model", str(folder), str(tmp_path / "two.png")]) == 1
    out, err = capfd.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert told in err


@pytest.mark.parametrize("step", ["open_image", "open_bundle"])
def test_running_out_of_memory_gets_a_message(monkeypatch, capsys, step):
    monkeypatch.setattr(predict, step, lambda *_: bytearray(2**62))
    assert main(["predict", "huge.png"]) == 1
    assert "Out of memory" in "".join(capsys.readouterr())
