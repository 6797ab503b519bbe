"""Drawing text, grids and strokes on any QPainter: a widget, an image, an SVG or a PDF."""
