"""What views draw with. All of it paints on any QPainter: a widget, an image or an SVG."""
