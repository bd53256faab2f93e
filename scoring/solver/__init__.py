"""Z3: its killable process, single queries, and entailment from a pool of hypotheses."""
