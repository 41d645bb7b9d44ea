"""The chart kernels, and the derivations that are read off them."""
