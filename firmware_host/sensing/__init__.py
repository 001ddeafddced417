"""From raw readings to steady ones, and the trace that keeps them. No I/O."""
