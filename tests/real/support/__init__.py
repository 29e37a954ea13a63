"""The counterparts, and the ways of driving the binary against them."""

# How long anything is awaited. It only ends a test that would otherwise hang.
PATIENCE = 60
