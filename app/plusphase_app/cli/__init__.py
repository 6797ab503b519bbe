"""The command line. Nothing here imports Qt until a window or a picture is asked for."""
