"""The basal ganglia of modern Leabra: reward, dopamine, Go and NoGo learning, and gates."""
