"""Raw readings: debounce, sensor health and the trace format. No I/O."""
