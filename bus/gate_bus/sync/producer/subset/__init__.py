"""Which rows of a snapshot are in the policy's subset. docs/subsets.md gives the rules."""
