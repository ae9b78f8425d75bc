"""The measuring loop and its timers. It mirrors src/worker/, and knows only a Workload."""
