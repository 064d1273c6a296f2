"""Measures Pulse's accuracy, speed and memory beside its peers. Run `python3 -m benchmark -h`."""
