"""The Leabra of emergent 6 and 7, which lies between the classic and the modern one."""
