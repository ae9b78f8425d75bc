"""The workload of an experiment that describes convolution layers."""
