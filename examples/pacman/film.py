"""Films a policy's game: python examples/pacman/film.py POLICY FILE.gif [SEED]"""

import sys
from pathlib import Path

from maze import CAGE, ROWS, WIDTH, Cell, Direction, cells_of
from pacman import BLINKING_STEPS, Ghost, MsPacMan
from PIL import Image, ImageDraw

import rrl_ros
from rrl_ros.cerrla.environment import Observation
from rrl_ros.cerrla.games import evaluate

SIDE = 20
COLOURS = {"blinky": "#ff3b30", "pinky": "#ff9ad5", "inky": "#35e0e0", "clyde": "#ffae42"}
ANGLES = {(1, 0): 0, (0, 1): 90, (-1, 0): 180, (0, -1): 270}


def square(cell: Cell, margin: float) -> tuple[float, ...]:
    x, y = (SIDE * each for each in cell)
    return x + margin, y + margin, x + SIDE - 1 - margin, y + SIDE - 1 - margin


class Filmed(MsPacMan):
    def __init__(self) -> None:
        super().__init__()
        self.frames: list[Image.Image] = []

    def step(self, direction: Direction) -> Observation:
        seen = super().step(direction)
        self.frames.append(frame := Image.new("RGB", (SIDE * WIDTH, SIDE * (len(ROWS) + 1))))
        draw = ImageDraw.Draw(frame)
        for cell in cells_of("#"):
            draw.rectangle(square(cell, 0), "#1d2b7a")
        for cell, (kind, _) in self.food.items():
            draw.ellipse(square(cell, 8 if kind == "dot" else 4), "#ffe9c7")
        for ghost in self.ghosts:
            self._draw_ghost(draw, ghost)
        mouth, ahead = 40 if len(self.frames) % 2 else 8, ANGLES[self.heading]
        draw.pieslice(square(self.cell, 1), ahead + mouth, ahead - mouth, "#ffe600")
        caption = f"score {self.score}    lives {self.lives}"
        draw.text((6, SIDE * len(ROWS) + 2), caption, "white", font_size=14)
        return seen

    def _draw_ghost(self, draw: ImageDraw.ImageDraw, ghost: Ghost) -> None:
        left, top, right, bottom = square(CAGE if ghost.caged else ghost.cell, 2)
        is_pale = ghost.edible <= BLINKING_STEPS and ghost.edible % 2
        colour = ("white" if is_pale else "#4f7cff") if ghost.edible else COLOURS[ghost.name]
        draw.rounded_rectangle((left, top, right, bottom), 6, colour, corners=(1, 1, 0, 0))
        for eye in (left + 3, right - 6):
            draw.rectangle((eye, top + 5, eye + 3, top + 8), "black")


def main(policy: str, file: str, seed: str = "0") -> None:
    game = Filmed()
    print(evaluate(rrl_ros.load(policy), game, 1, int(seed))["mean_return"], "points")
    first, *rest = game.frames
    first.save(Path(file), save_all=True, append_images=rest, duration=90, loop=0)


if __name__ == "__main__":
    main(*sys.argv[1:])
