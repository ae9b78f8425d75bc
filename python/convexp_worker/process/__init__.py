"""Starting a worker, forking more of them, and talking to the supervisor."""
