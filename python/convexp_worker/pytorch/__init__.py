"""Access to PyTorch itself, whatever is timed: devices, global switches and the compiler."""
