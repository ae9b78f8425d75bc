"""The worker that times PyTorch for convexp. docs/protocol.md describes what it is asked."""
