import numpy as np
import pytest

from plusphase import Simulation
from plusphase.editing import layers, projections
from plusphase.errors import PlusphaseError
from plusphase.formats.from_table import project_from_table
from plusphase.formats.project_file import open_project
from plusphase.formats.project_save import save_project

PETS = """name;covering;legs;home
St. Bernard;fur;4;kennel
cat;Fur ;4,0;
hen;feathers;2;hen house
cat;fur;4;flat
"""


def memory(text=PETS):
    return project_from_table(text.encode(), "pets.csv", algorithm="constraint")


def joined(project, name):
    return np.nan_to_num(Simulation(project).weights.matrix(name)).tolist()


def test_a_table_as_people_type_it_is_wired_and_saved(tmp_path):
    project = open_project(save_project(memory(), tmp_path / "pets.proj").path)
    units = {name: layer.units for name, layer in project.spec.layers.items()}
    assert units["covering"] == ["feathers", "fur"]
    assert units["legs"] == ["2", "4"]
    assert units["Instances"] == ["St. Bernard", "cat", "hen", "cat 4"]
    assert joined(project, "Instances_to_home") == [[0, 0, 0, 1], [0, 0, 1, 0], [1, 0, 0, 0]]
    assert joined(project, "legs_to_Instances") == [[0, 1], [0, 1], [1, 0], [0, 1]]
    assert joined(project, "legs_to_legs") == [[0, -1], [-1, 0]]
    assert Simulation(project).run().test().act("home")[:3].argmax(axis=1).tolist() == [2, 0, 1]


def test_the_largest_memory_settles_without_oscillating_and_a_larger_is_refused():
    rows = [f"n{row},{'ab'[row % 2]},c{row % 7}\n" for row in range(301)]
    sim = Simulation(memory("name,kind,colour\n" + "".join(rows[:300])))
    events = sim.events()
    *_, before, last = sim.trace(events, events.names.index("a"))
    assert abs(last.values("Instances") - before.values("Instances")).max() < 1e-3
    assert last.values("Instances")[::2].max() > 0 > last.values("Instances")[1::2].max()
    with pytest.raises(PlusphaseError, match="at most 300 rows"):
        memory("name,kind,colour\n" + "".join(rows))


def test_listed_connections_follow_edits():
    project = layers.name_units(memory(), "covering", ["down", "hair"])
    assert joined(project, "covering_to_Instances") == joined(memory(), "covering_to_Instances")
    project = layers.resize_layer(project, "Instances", (3, 1))
    assert joined(project, "Instances_to_covering") == [[0, 0, 1], [1, 1, 0]]
    assert "legs_to_home" in projections.add_projection(project, "legs", "home").spec.projections


@pytest.mark.parametrize(
    ("key", "pair", "message"),
    [
        ("pairs", ["furr", "cat"], "unit of covering"),
        ("pairs", [0, 4], "units 0 to 3"),
        ("without", ["fur", "hen"], "not among the pairs"),
    ],
)
def test_a_wrong_pair_is_named(key, pair, message):
    with pytest.raises(PlusphaseError, match=f"covering_to_Instances.{key}.*{message}"):
        memory().edit({f"projections.covering_to_Instances.{key}": [pair]})
