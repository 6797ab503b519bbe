"""The network view, and the geometry and painting that the editor shares."""
