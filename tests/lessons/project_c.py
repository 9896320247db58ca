from course_utils.export.bundle import read_bundle

# A few hand signs, without the wait for reading the whole folder.
SIGNS = """
from course_utils.data.photos import Photo, PhotoSet
files = hand_signs.files("train")[:300]
signs = [Photo(f, f.name, int(f.parent.name), f"sign {f.parent.name} {f.name}") for f in files]
train_photos, val_photos, field_photos = signs[:100], signs[100:200], signs[200:]
"""
ALBUM = f"""{SIGNS}
def album_of(names, photos): return PhotoSet(names, photos, [], [], [], {{}}, [], [], {{}}, {{}})
"""
UNTRAINED = f"""{SIGNS}
model = keras.Sequential([keras.Input((8, 8, 3)), layers.Rescaling(1 / 255), layers.Flatten()])
model.add(layers.Dense(10, activation="softmax"))
"""
SAVED = f"""{UNTRAINED}
from course_utils.export.convert import to_tflite
def save(): return save_bundle("mistake", model, to_tflite(model), hand_signs.LABELS, {{}})
"""
ALWAYS_ZERO = f"""{SAVED}
model.set_weights([0 * model.get_weights()[0], 9 * np.eye(10)[0]])
"""
MISTAKES = {
    "C.collection": {
        "album = hand_signs.FOLDER": "read_photos",
        f"{ALBUM}album = album_of(['a', 'b'], [])": "third",
        f"{ALBUM}album = album_of(hand_signs.LABELS, train_photos)": "Take more of 0",
    },
    "C.split": {
        f"{SIGNS}val_photos = field_photos": "leak",
        f"{SIGNS}field_photos = []": "is empty",
        f"{SIGNS}val_photos = files": "not of paths",
        f"{SIGNS}val_photos = [p for p in val_photos if p.label]": "every class",
        f"{SIGNS}val_photos = [Photo(p.path, p.name, p.label, p.digest * 2) for p in signs]": (
            "other shots"
        ),
    },
    "C.model": {
        UNTRAINED: "not trained",
        f"{SIGNS}model = keras.Sequential([keras.Input((512,)), layers.Dense(10)])": "extractor",
    },
    "C.export": {
        f"{SAVED}bundle = model": "save_bundle",
        f"{SAVED}bundle = save()": "needs 75%",
    },
    "C.report": {
        f"{SAVED}bundle, accuracy, interval = save(), 95, (90, 99)": "from 0 to 1",
        f"{SAVED}bundle, accuracy, interval = save(), 0.9, (0.8, 0.95)": "Score the file",
        f"{ALWAYS_ZERO}bundle, accuracy, interval = save(), 0, (0, 0.04)": "name with a number",
        f"{ALWAYS_ZERO}bundle, accuracy, interval = save(), 0.1, 0.05": "low and high",
    },
}


def check_quick_run(r, folder):
    assert r.interval[0] < r.accuracy < r.interval[1]
    assert len(read_bundle(folder / "models" / "capstone").labels) == 10
    assert (folder / "capstone-app" / "index.html").is_file()


def claims(r):
    return {"30 photos or more in each": r.smallest_class >= 30}
