"""The app's widgets, and the code that draws a trace. Only `show` is public."""

from tokenloupe.render.notebook import show

__all__ = ["show"]
