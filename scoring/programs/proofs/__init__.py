"""Proofs about a program: its obligations, Houdini and unrolling."""
