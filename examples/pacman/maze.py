"""The maze, with the length and the first steps of every shortest way through it."""

from collections import deque

Cell = tuple[int, int]
Direction = tuple[int, int]

DIRECTIONS = ((0, -1), (-1, 0), (0, 1), (1, 0))
_LEFT_HALF = """\
##########
#o...#....
#.##.#.###
#.........
###.#.####
###.#.....
###.###.##
   .....#g
###.#.#.##
###.#.#...
#...#.###.
#.###....p
#.....#.##
#.###.#...
#o###.###.
#.........
##########"""
ROWS = [row + row[-2::-1] for row in _LEFT_HALF.splitlines()]
WIDTH = len(ROWS[0])


def cells_of(signs: str) -> list[Cell]:
    return [(x, y) for y, row in enumerate(ROWS) for x, sign in enumerate(row) if sign in signs]


CELLS, DOTS, POWER_DOTS = cells_of(" .op"), cells_of("."), cells_of("o")
(START,), (CAGE,) = cells_of("p"), cells_of("g")
DOOR = (CAGE[0], CAGE[1] - 2)
"""Where a ghost comes out."""


def _exits(x: int, y: int) -> dict[Direction, Cell]:
    """The tunnel leads round from one side to the other."""
    beside = {(dx, dy): ((x + dx) % WIDTH, y + dy) for dx, dy in DIRECTIONS}
    return {direction: cell for direction, cell in beside.items() if cell in CELLS}


EXITS = {cell: _exits(*cell) for cell in CELLS}


def _distances_from(origin: Cell) -> dict[Cell, int]:
    found, queue = {origin: 0}, deque([origin])
    while queue:
        for each in EXITS[cell := queue.popleft()].values():
            if each not in found:
                found[each] = found[cell] + 1
                queue.append(each)
    return found


DISTANCE = {cell: _distances_from(cell) for cell in CELLS}
TOWARDS = {
    here: {
        there: {way for way, step in EXITS[here].items() if DISTANCE[step][there] < far}
        for there, far in DISTANCE[here].items()
    }
    for here in CELLS
}


def _next_junctions(origin: Cell) -> list[Cell]:
    """The first in each direction."""
    found = []
    for cell in EXITS[origin].values():
        before = origin
        while len(EXITS[cell]) == 2:
            before, cell = cell, next(each for each in EXITS[cell].values() if each != before)
        found.append(cell)
    return [*dict.fromkeys(found)]


JUNCTIONS = {cell: _next_junctions(cell) for cell in CELLS}
