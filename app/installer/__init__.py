"""Builds the Windows installer, on Linux. It is no part of the wheel."""
