"""Files made to exhaust a reader. Run as a program, it reads each under a cap on memory."""

import gzip
import io
import json
import sys
import tempfile
import zipfile
from pathlib import Path

from plusphase.errors import PlusphaseError
from plusphase.files.tables.reading import read_table
from plusphase.files.weights.weights_file import read_weights
from plusphase.formats.project_file import open_project
from tests.support.example_files import DTBL, PROJECT, tagged_weights, workbook

CAP = 2**30
DUMP = b"// ta_Dump File v2.0\n"


def read_project(content, name):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content)
        return open_project(path)


def workbook_with(old, new):
    source, content = zipfile.ZipFile(io.BytesIO(workbook([["a", "b"], [1, 2]]))), io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(old, new))
    return content.getvalue()


def cases():
    bomb = gzip.compress(b"0" * 2**22) * 1024
    yield "4 GB gzipped", read_weights, bomb
    yield "deep JSON", read_weights, b'{"Layers":' + b"[" * 10**6
    yield "wide JSON", read_weights, b'{"Layers":[' + b"[]," * 10**7
    yield "endless tags", read_weights, b"<a>" * 10**7
    yield "endless layers", read_weights, b"#Layer a\n" * 10**6
    yield "absurd count", read_weights, tagged_weights(True).replace(b"Cn 2", b"Cn 999999999")
    yield "endless columns", read_table, b"a," * 10**7
    yield "endless quoted columns", read_table, b'"\n",' * 10**6 + b"a"
    yield "endless rows", read_table, b"a,b\n" + b"1,2\n" * 10**7
    yield "ragged rows", read_table, b"_H:" + b"\t%a" * 90_000 + b"\n_D:" * 10**6
    yield "endless cell", read_table, b'a,b\n1,"' + b"x" * 10**7
    yield "absurd matrix", read_table, b"_H:\t%M[2:0,0]<2:999999999,999999999>\n_D:\t1"
    yield "absurd dtbl", read_table, DTBL.replace(b"[2 1 3]", b"[99999 99999 3]")
    yield "far cell", read_table, workbook_with(b'r="B2"', b'r="XFD1048576"')
    unplaced = b"<row/>" * 10**5 + b"<row>" + b"<c><v>1</v></c>" * 10**4 + b"</row></sheetData>"
    yield "far cells with no place", read_table, workbook_with(b"</sheetData>", unplaced)
    yield "deep dump", read_project, DUMP + b"a {" * 400_000
    yield (
        "deep path",
        read_project,
        DUMP + (b"Project @" + b".gp[0]" * 300 + b" {") * 90 + b"}" * 90,
    )
    yield "endless objects", read_project, DUMP + b"a { };" * 10**6
    yield "open string", read_project, DUMP + b'a { b="' + b"\\;" * 10**6
    yield (
        "absurd layer",
        read_project,
        PROJECT.replace(b"gp_geom {x=2: y=1: n=2", b"gp_geom {n=1e12"),
    )
    yield "deep TOML", read_project, b"a = " + b"[" * 10**6
    yield "long key", read_project, b"a." * 10**6 + b"a = 1"
    yield "long TOML", read_project, b"#" * 10**7


if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    outcomes = {}
    for case, reader, content in cases():
        try:
            reader(content, "file.proj")
            outcomes[case] = "accepted"
        except PlusphaseError as error:
            outcomes[case] = str(error)
    json.dump(outcomes, sys.stdout)
