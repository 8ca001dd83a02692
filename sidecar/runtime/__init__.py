"""The clock, jobs, bounded maps, logging and counters that every part uses."""
