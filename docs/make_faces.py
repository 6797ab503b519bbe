"""Draw the table of the project `faces`: `python docs/make_faces.py`.

A face is one of six outlines with one of two expressions. Left halves are drawn here and mirrored.
The outlines differ in more pixels than the expressions do, so that identity dominates the overlap.
"""

from pathlib import Path

PEOPLE = {"Ada": "female", "Bea": "female", "Cleo": "female"}
PEOPLE |= {"Dev": "male", "Eli": "male", "Finn": "male"}
OUTLINES = """
......##  ........  ...###..  ...#.#.#  ....####  ........
......##  ....####  ..#...##  ...#.#.#  ....#...  .....###
....####  ..##...#  .#......  ..######  ....#...  ....#...
...#....  .#..###.  .#..##..  ..#.....  .#######  ...#....
..#.....  .#.#....  .#.#....  ..#.....  ...#....  ..#.....
.##.....  .#.#....  .#.#....  ..#.....  ...#....  ..#.....
.##.....  .#.#....  .#.#....  ..#.....  ..##....  ###.....
.##.....  .#.#....  ##.#....  ..#.....  ..##....  #.#.....
.##.....  .#.#....  .#.#....  ..#.....  ...#....  ..#.....
.##.....  .#.#....  ##..#...  ..#.....  ...#....  ..##....
.#.#....  .#.#....  .#..#...  ..#.....  ...#....  ..##....
.#.#....  .#.#....  ##..#...  ..#.....  ...#....  ..###...
.#..#...  .#.#....  .#..#...  ..#.....  ....#...  ...##...
.#...###  .#..#...  ##...#..  ...#####  .....###  ....####
.#......  ##...###  .#....##  .....#..  .....#..  .....#.#
##......  .#......  ........  ..####..  ..####..  ..####..
"""
EYES_AND_NOSE = {(6, 5), (8, 7)}
EXPRESSIONS = {
    "happy": {(5, 5), (10, 5), (11, 6), (11, 7)},
    "sad": {(7, 5), (11, 5), (10, 6), (10, 7)},
}
"""(row, column): wide eyes and a smile, or tears and a frown."""


def table() -> str:
    rows = ["name,Identity,Gender,Emotion,Input"]
    outlines = zip(*(line.split() for line in OUTLINES.strip().splitlines()), strict=True)
    for (person, gender), outline in zip(PEOPLE.items(), outlines, strict=True):
        for emotion, expression in EXPRESSIONS.items():
            marks = EYES_AND_NOSE | expression
            halves = (
                "".join("01"[cell == "#" or (y, x) in marks] for x, cell in enumerate(line))
                for y, line in enumerate(outline)
            )
            # From the bottom row up, as in emergent's tables, so one can take this one's place.
            picture = " ".join(half + half[::-1] for half in reversed(list(halves)))
            rows.append(f"{person} {emotion},{person},{gender},{emotion},{picture}")
    return "\n".join(rows) + "\n"


if __name__ == "__main__":
    (Path(__file__).parents[1] / "projects/faces/faces.csv").write_text(table(), newline="\n")
