"""Two tiny projects that read text."""

from plusphase import Project


def _projections(**ends):
    return {name: {"from": a, "to": b} for name, (a, b) in ends.items()}


def reader():
    """Strings of a, b and c, to be said as two tones."""
    text = {
        "In": {"column": "word", "symbols": "abc", "shift": True},
        "Out": {"column": "sound", "file": "tones.csv"},
    }
    words = {"kind": "table", "file": "words.csv", "name_column": "word", "frequency": "often"}
    wrong = {"kind": "closest", "layer": "Out", "among": "Words", "label": "sound"}
    data = {
        "format": 1,
        "algorithm": "backprop",
        "layers": {
            "In": {"size": [3, 3], "pools": [3, 1], "role": "input"},
            "Hidden": {"size": 8},
            "Out": {"size": [2, 2], "pools": [2, 1], "role": "target"},
        },
        "projections": _projections(Up=("In", "Hidden"), On=("Hidden", "Out")),
        "environments": {"Words": words | {"text": text}},
        "statistics": {"wrong": wrong | {"by_pool": True, "also": "also"}},
        "training": {"epochs": 500},
        "views": {"Say": {"kind": "say", "examples": ["ab"], "filler": "-"}},
    }
    files = {
        "words.csv": b"word,sound,often\nab,hi lo,2\nba,lo hi,1\nc,hi hi,1\n",
        "tones.csv": b"symbol,note,high,low\nhi,a high tone,1,0\nlo,a low tone,0,1\n",
    }
    return Project("reader", data, files)


def themes():
    """Bags of words, with weights that set pets against ships."""
    pets, ships = [3, 2, 1, 0, 0, 0, 0, 0], [0, 0, 0, 3, 2, 1, 0, 0]
    text = {"In": {"column": "text", "file": "known.txt", "bag": True}}
    data = {
        "format": 1,
        "algorithm": "backprop",
        "layers": {
            "In": {"size": 8, "role": "input"},
            "Hidden": {"size": [2, 2], "bias": [0] * 4},
        },
        "projections": {
            "Up": {"from": "In", "to": "Hidden", "weights": [pets, pets, ships, ships]}
        },
        "environments": {
            "Text": {"kind": "table", "file": "text.csv", "text": text},
            "Quiz": {"kind": "table", "like": "Text", "file": "quiz.csv", "name_column": "text"},
        },
        "statistics": {"quiz": {"kind": "quiz", "layer": "Hidden", "environment": "Quiz"}},
        "views": {kind: {"kind": kind} for kind in ("phrases", "senders", "quiz")},
    }
    quiz = "1,question,cat|1,wrong,sea|1,right,pet|2,question,ship|2,right,dog|2,wrong,sail"
    quiz += "|3,question,sea|3,right,ship|3,wrong,ship"
    files = {
        "known.txt": "cat\ndog\npet\nship\nsea\nsail\ndon't\ncafé\n".encode(),
        "text.csv": b"name,text\nhome,cat and dog\nport,ship at sea\n",
        "quiz.csv": f"item,part,text\n{quiz.replace('|', chr(10))}\n".encode(),
    }
    return Project("themes", data, files)
